#include "platform/signaltrap.h"

#include <QSocketNotifier>

#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <thread>

using namespace Qt::StringLiterals;

namespace Steward::Platform {

namespace {

constexpr std::array TrappedSignals{SIGINT, SIGTERM};

std::atomic<bool> isTaken = false;
std::atomic<pid_t> owningProcess = 0;
std::atomic<int> reportTo = -1; // the pipe, until the first signal uses it up
std::atomic<int> handlersRunning = 0;

void handle(int signalNumber)
{
    const int savedErrno = errno;
    ++handlersRunning;
    // A child between fork and exec shares the pipe, and its signals are not ours.
    const int pipe = getpid() == owningProcess ? reportTo.exchange(-1) : -1;
    const auto byte = char(signalNumber);
    if (pipe == -1 || write(pipe, &byte, 1) != 1) {
        std::signal(signalNumber, SIG_DFL);
        std::raise(signalNumber);
    }
    --handlersRunning;
    errno = savedErrno;
}

} // namespace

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
                u"handleSignals: another controller has taken SIGINT and SIGTERM; set it on one "
                u"alone, and stop the others through parentToken"_s};
    }
    if (pipe2(m_pipe.data(), O_CLOEXEC | O_NONBLOCK) != 0) {
        isTaken = false;
        return {Error::Kind::Unavailable, u"handleSignals: "_s + qt_error_string(errno)};
    }

    m_taken = true;
    owningProcess = getpid();
    reportTo = m_pipe[1];
    struct sigaction action = {};
    action.sa_handler = handle;
    action.sa_flags = SA_RESTART;
    sigemptyset(&action.sa_mask);
    for (std::size_t i = 0; i < TrappedSignals.size(); ++i)
        sigaction(TrappedSignals[i], &action, &m_oldActions[i]);
    return {};
}

void SignalTrap::watch(QObject *parent, std::function<void(int)> caught) const
{
    if (m_pipe[0] == -1)
        return;
    auto *notifier = new QSocketNotifier(m_pipe[0], QSocketNotifier::Read, parent);
    QObject::connect(notifier, &QSocketNotifier::activated, notifier,
                     [pipe = m_pipe[0], caught = std::move(caught)] {
                         if (char byte = 0; read(pipe, &byte, 1) == 1)
                             caught(byte);
                     });
}

void SignalTrap::release()
{
    if (!std::exchange(m_taken, false))
        return;
    for (std::size_t i = 0; i < TrappedSignals.size(); ++i)
        sigaction(TrappedSignals[i], &m_oldActions[i], nullptr);
    reportTo = -1;
    isTaken = false;
}

} // namespace Steward::Platform
