#include "platform/signaltrap.h"

#include "platform/thisprocess.h"
#include "platform/windows/consolehandler.h"
#include "platform/windows/ownedhandle.h"

#include <QWinEventNotifier>

#include <atomic>
#include <condition_variable>
#include <csignal>
#include <mutex>
#include <thread>

namespace Steward::Platform {

namespace {

using SteadyClock = std::chrono::steady_clock;

// What Windows allows a program whose console is closing.
constexpr std::chrono::seconds TimeToClose{5};

struct Trap
{
    OwnedHandle wakeUp;
    std::atomic<int> firstSignal = 0;
};

// What the handler uses. Windows calls it on a new thread for each event.
struct Console
{
    std::mutex mutex; // guards everything below
    std::condition_variable released;
    Trap *activeTrap = nullptr;
    SteadyClock::time_point repeatsUntil = SteadyClock::time_point::min();
};

// Never destroyed, as an event may come while the process exits.
Console &console()
{
    static auto *const instance = new Console;
    return *instance;
}

// The number that the C runtime has for the event, or 0 if it is no request to this process.
int signalNumberOf(DWORD event)
{
    switch (event) {
    case CTRL_C_EVENT:
        return SIGINT;
    case CTRL_BREAK_EVENT:
        return SIGBREAK;
    case CTRL_CLOSE_EVENT:
    case CTRL_SHUTDOWN_EVENT:
        return SIGTERM;
    default: // CTRL_LOGOFF_EVENT tells a system service that some user has left
        return 0;
    }
}

BOOL WINAPI hearConsoleEvent(DWORD event)
{
    const int signalNumber = signalNumberOf(event);
    const bool endsProcess = signalNumber == SIGTERM;
    const SteadyClock::time_point now = SteadyClock::now();
    std::unique_lock lock(console().mutex);
    const bool isRepeat = now < console().repeatsUntil;
    Trap *const trap = console().activeTrap;
    if (!trap || signalNumber == 0)
        return isRepeat && !endsProcess;

    if (endsProcess)
        isConsoleLockTaken = true;
    if (trap->firstSignal == 0) {
        trap->firstSignal = signalNumber;
        console().repeatsUntil = now + SignalTrap::RepeatWindow;
        SetEvent(trap->wakeUp.get());
    } else if (signalNumber == SIGINT && !isRepeat) {
        exitWithFailure(int(STATUS_CONTROL_C_EXIT));
    }

    // Windows ends the process when this returns. After Stopped, main() gets the rest of the time
    // to return, which ends this thread too.
    if (endsProcess) {
        console().released.wait(lock, [trap] { return console().activeTrap != trap; });
        lock.unlock();
        std::this_thread::sleep_until(now + TimeToClose);
    }
    return TRUE;
}

std::atomic<bool> hasHandler = false;

// The handler that was added last is asked first, so one that is there already is moved up.
bool addHandler()
{
    hasHandler = true;
    SetConsoleCtrlHandler(hearConsoleEvent, FALSE);
    return SetConsoleCtrlHandler(hearConsoleEvent, TRUE);
}

} // namespace

void restoreConsoleHandler()
{
    if (hasHandler && !isConsoleLockTaken)
        addHandler();
}

struct SignalTrap::Private : Trap
{
};

// A second is left for what follows Stopped, such as the logbook's last write.
Duration SignalTrap::timeAfter(int signalNumber)
{
    return signalNumber == SIGTERM ? TimeToClose - std::chrono::seconds(1) : Duration::max();
}

SignalTrap::SignalTrap() : d(std::make_unique<Private>()) { }

SignalTrap::~SignalTrap()
{
    release();
}

Error SignalTrap::take()
{
    d->wakeUp = own(CreateEventW(nullptr, FALSE, FALSE, nullptr));
    if (!d->wakeUp || !addHandler())
        return {Error::Kind::Unavailable, qt_error_string()};
    const std::lock_guard lock(console().mutex);
    console().activeTrap = d.get();
    return {};
}

void SignalTrap::watch(QObject *parent, std::function<void(int)> caught) const
{
    if (!d->wakeUp)
        return;
    auto *notifier = new QWinEventNotifier(d->wakeUp.get(), parent);
    QObject::connect(notifier, &QWinEventNotifier::activated, notifier,
                     [this, caught = std::move(caught)] { caught(d->firstSignal); });
}

// The handler stays, and passes events on: removing it would wait for a call that is under way.
void SignalTrap::release()
{
    const std::lock_guard lock(console().mutex);
    if (console().activeTrap != d.get())
        return;
    console().activeTrap = nullptr;
    console().released.notify_all();
}

} // namespace Steward::Platform
