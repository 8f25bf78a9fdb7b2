#include "platform/signaltrap.h"

#include "platform/posix/descriptors.h"

#include <QSocketNotifier>

#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <thread>
#include <utility>
#include <vector>

namespace Steward::Platform {

namespace {

// Milliseconds that wrap around, as ARMv6 has no lock-free atomic of 64 bits.
using Ticks = quint32;
constexpr Ticks Never = 0;
static_assert(std::atomic<Ticks>::is_always_lock_free);

Ticks ticksNow()
{
    const auto now = std::chrono::steady_clock::now().time_since_epoch();
    return Ticks(now / std::chrono::milliseconds(1)) | 1;
}

bool mayBeRepeated(Ticks signalAt)
{
    return signalAt != Never
           && std::chrono::milliseconds(Ticks(ticksNow() - signalAt)) < SignalTrap::RepeatWindow;
}

struct Trap
{
    void hear(int signalNumber);

    std::array<int, 2> pipe{-1, -1}; // only wakes the watcher
    std::atomic<Ticks> firstSignalAt = Never;
    std::atomic<int> firstSignal = 0;
};

// What the handler reads. It may interrupt any code on any thread, so it can take no lock.
std::atomic<Trap *> activeTrap = nullptr;
std::atomic<pid_t> owningProcess = 0;
std::atomic<Ticks> releasedSignalAt = Never; // of a trap that has gone
std::atomic<int> handlersRunning = 0;

struct sigaction actionOf(int signalNumber)
{
    struct sigaction action = {};
    sigaction(signalNumber, nullptr, &action);
    return action;
}

void actAsDefault(int signalNumber)
{
    std::signal(signalNumber, SIG_DFL);
    std::raise(signalNumber);
}

void handle(int signalNumber)
{
    const int savedErrno = errno;
    ++handlersRunning;
    if (getpid() != owningProcess) {
        // A forked child inherits the handler and the pipe, but its signals are not ours.
        actAsDefault(signalNumber);
    } else if (Trap *trap = activeTrap) {
        trap->hear(signalNumber);
    } else if (!mayBeRepeated(releasedSignalAt) && actionOf(signalNumber).sa_handler == handle) {
        // release() left this handler in place of the default. If the application has installed its
        // own since, and that one calls its predecessor, the signal is the application's.
        actAsDefault(signalNumber);
    }
    --handlersRunning;
    errno = savedErrno;
}

// Runs in the handler, perhaps on two threads at once.
void Trap::hear(int signalNumber)
{
    Ticks first = Never;
    if (firstSignalAt.compare_exchange_strong(first, ticksNow())) {
        firstSignal = signalNumber;
        if (const char wakeUp = 0; write(pipe[1], &wakeUp, 1) != 1)
            actAsDefault(signalNumber);
    } else if (signalNumber == SIGINT && !mayBeRepeated(first)) {
        actAsDefault(signalNumber);
    }
}

} // namespace

struct SignalTrap::Private : Trap
{
    std::vector<std::pair<int, struct sigaction>> oldActions; // of the signals that it holds
};

SignalTrap::SignalTrap() : d(std::make_unique<Private>()) { }

SignalTrap::~SignalTrap()
{
    release();
    if (d->pipe[0] == -1)
        return;
    while (handlersRunning > 0)
        std::this_thread::yield();
    for (const int end : d->pipe)
        close(end);
}

Error SignalTrap::take()
{
    if (Error error = openPipeAboveStandardStreams(d->pipe))
        return error;

    // This is never undone. Qt ignores SIGPIPE only once, when it first needs to, and relies on
    // that afterwards; and the last log lines of a shutdown can come after release().
    if (actionOf(SIGPIPE).sa_handler == SIG_DFL)
        std::signal(SIGPIPE, SIG_IGN);

    owningProcess = getpid();
    activeTrap = d.get();
    struct sigaction action = {};
    action.sa_handler = handle;
    action.sa_flags = SA_RESTART;
    sigemptyset(&action.sa_mask);
    for (const int signalNumber : {SIGINT, SIGTERM, SIGHUP}) {
        struct sigaction old = actionOf(signalNumber);
        if (signalNumber == SIGHUP && old.sa_handler == SIG_IGN) // as under nohup
            continue;
        if (old.sa_handler == handle) // An earlier trap left it in place of the default.
            old.sa_handler = SIG_DFL;
        d->oldActions.emplace_back(signalNumber, old);
        sigaction(signalNumber, &action, nullptr);
    }
    return {};
}

void SignalTrap::watch(QObject *parent, std::function<void(int)> caught) const
{
    if (d->pipe[0] == -1)
        return;
    auto *notifier = new QSocketNotifier(d->pipe[0], QSocketNotifier::Read, parent);
    QObject::connect(notifier, &QSocketNotifier::activated, notifier,
                     [this, caught = std::move(caught)] {
                         if (char byte = 0; read(d->pipe[0], &byte, 1) == 1 && d->firstSignal != 0)
                             caught(d->firstSignal);
                     });
}

Duration SignalTrap::timeAfter(int)
{
    return Duration::max();
}

void SignalTrap::release()
{
    if (d->oldActions.empty())
        return;
    if (const Ticks first = d->firstSignalAt; first != Never)
        releasedSignalAt = first;
    const bool repeatMayCome = mayBeRepeated(releasedSignalAt);
    for (const auto &[signalNumber, old] : std::exchange(d->oldActions, {})) {
        if (!repeatMayCome || old.sa_handler != SIG_DFL)
            sigaction(signalNumber, &old, nullptr);
    }
    activeTrap = nullptr;
}

} // namespace Steward::Platform
