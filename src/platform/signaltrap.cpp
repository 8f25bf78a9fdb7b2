#include "platform/signaltrap.h"

#include <QSocketNotifier>

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <thread>
#include <utility>
#include <vector>

using namespace Qt::StringLiterals;

namespace Steward::Platform {

namespace {

using SteadyClock = std::chrono::steady_clock;

// For this long after the first signal, another is taken for a repeat of the same request.
constexpr std::chrono::milliseconds RepeatWindow{500};

std::atomic<bool> isTaken = false;

// What the handler reads. It may interrupt any code on any thread, so it can take no lock.
std::atomic<SignalTrap *> activeTrap = nullptr;
std::atomic<pid_t> owningProcess = 0;
std::atomic<SteadyClock::time_point> swallowUntil{SteadyClock::time_point::min()};
std::atomic<int> handlersRunning = 0;
static_assert(decltype(swallowUntil)::is_always_lock_free);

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

// If the standard streams are closed, a new pipe gets their numbers, and log lines with them. So
// such pipes serve only to fill those numbers while the real one is opened.
Error openPipeAboveStandardStreams(std::array<int, 2> &pipe)
{
    Error error;
    std::vector<int> fillers;
    for (std::array<int, 2> ends{};;) {
        if (pipe2(ends.data(), O_CLOEXEC | O_NONBLOCK) != 0) {
            error = {Error::Kind::Unavailable, u"handleSignals: "_s + qt_error_string(errno)};
            break;
        }
        if (std::ranges::min(ends) > STDERR_FILENO) {
            pipe = ends;
            break;
        }
        fillers.insert(fillers.end(), ends.begin(), ends.end());
    }
    // Each write end goes before its read end, so that a log line meets no broken pipe.
    std::for_each(fillers.rbegin(), fillers.rend(), close);
    return error;
}

} // namespace

struct SignalTrap::OldActions
{
    std::vector<std::pair<int, struct sigaction>> bySignal;
};

SignalTrap::SignalTrap() : m_oldActions(std::make_unique<OldActions>()) { }

SignalTrap::~SignalTrap()
{
    release();
    if (m_pipe[0] == -1)
        return;
    while (handlersRunning > 0)
        std::this_thread::yield();
    for (const int end : m_pipe)
        close(end);
}

Error SignalTrap::take()
{
    if (isTaken.exchange(true)) {
        return {Error::Kind::InvalidState,
                u"handleSignals: another controller has taken the signals; set it on one alone, "
                u"and stop the others through parentToken"_s};
    }
    if (Error error = openPipeAboveStandardStreams(m_pipe)) {
        isTaken = false;
        return error;
    }

    // This is never undone. Qt ignores SIGPIPE only once, when it first needs to, and relies on
    // that afterwards; and the last log lines of a shutdown can come after release().
    if (actionOf(SIGPIPE).sa_handler == SIG_DFL)
        std::signal(SIGPIPE, SIG_IGN);

    owningProcess = getpid();
    activeTrap = this;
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
        m_oldActions->bySignal.emplace_back(signalNumber, old);
        sigaction(signalNumber, &action, nullptr);
    }
    return {};
}

void SignalTrap::watch(QObject *parent, std::function<void(int)> caught) const
{
    if (m_pipe[0] == -1)
        return;
    auto *notifier = new QSocketNotifier(m_pipe[0], QSocketNotifier::Read, parent);
    QObject::connect(notifier, &QSocketNotifier::activated, notifier,
                     [this, caught = std::move(caught)] {
                         if (char byte = 0; read(m_pipe[0], &byte, 1) == 1 && m_firstSignal != 0)
                             caught(m_firstSignal);
                     });
}

void SignalTrap::release()
{
    if (m_oldActions->bySignal.empty())
        return;
    if (const Instant first = m_firstSignalAt; first != Instant::min())
        swallowUntil = first + RepeatWindow;
    const bool repeatMayCome = SteadyClock::now() < swallowUntil.load();
    for (const auto &[signalNumber, old] : std::exchange(m_oldActions->bySignal, {})) {
        if (!repeatMayCome || old.sa_handler != SIG_DFL)
            sigaction(signalNumber, &old, nullptr);
    }
    activeTrap = nullptr;
    isTaken = false;
}

void SignalTrap::handle(int signalNumber)
{
    const int savedErrno = errno;
    ++handlersRunning;
    if (getpid() != owningProcess) {
        // A forked child inherits the handler and the pipe, but its signals are not ours.
        actAsDefault(signalNumber);
    } else if (SignalTrap *trap = activeTrap) {
        trap->hear(signalNumber);
    } else if (SteadyClock::now() >= swallowUntil.load()
               && actionOf(signalNumber).sa_handler == handle) {
        // release() left this handler in place of the default. If the application has installed its
        // own since, and that one calls its predecessor, the signal is the application's.
        actAsDefault(signalNumber);
    }
    --handlersRunning;
    errno = savedErrno;
}

// Runs in the handler, perhaps on two threads at once.
void SignalTrap::hear(int signalNumber)
{
    const Instant now = SteadyClock::now();
    Instant first = Instant::min();
    if (m_firstSignalAt.compare_exchange_strong(first, now)) {
        m_firstSignal = signalNumber;
        if (const char wakeUp = 0; write(m_pipe[1], &wakeUp, 1) != 1)
            actAsDefault(signalNumber);
    } else if (signalNumber == SIGINT && now - first >= RepeatWindow) {
        actAsDefault(signalNumber);
    }
}

} // namespace Steward::Platform
