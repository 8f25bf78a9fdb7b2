#include "stacks/tracesignal.h"

#include "stacks/calls.h"
#include "stacks/frames.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <limits>
#include <mutex>
#include <optional>
#include <thread>

namespace Steward::Stacks::TraceSignal {

namespace {

using Clock = std::chrono::steady_clock;

// A thread answers as soon as it is scheduled, unless it blocks the signal or is stuck in a driver.
constexpr std::chrono::seconds PatienceWithThread{2};
// On ARM a thread that is running gives one frame. It may soon be found waiting.
constexpr int MostTries = 10;

// Where one thread is asked, and answers. A signal may arrive long after its sender has given up,
// so it carries nothing: the handler answers whichever of these name its thread by then.
class Inquiry
{
public:
    bool open(pid_t thread) { return move(Free, thread); }

    // In the handler.
    void answer(pid_t thread, Address returnAddress, const void *context)
    {
        if (!move(thread, Answering))
            return;
        m_calls = Calls::safelyInterruptedBy(returnAddress, context);
        if (!move(Answering, Answered))
            m_state = Free;
    }

    bool isAnswered() const { return m_state == Answered; }

    // Gives the answer, if there is one. It never waits for the handler.
    Calls close(pid_t thread)
    {
        if (move(thread, Free) || move(Answering, Abandoned))
            return {};
        const Calls calls = m_calls;
        m_state = Free;
        return calls;
    }

private:
    // Any other state is the id of the thread that is asked.
    enum State : pid_t { Free = 0, Answering = -1, Answered = -2, Abandoned = -3 };

    bool move(pid_t from, pid_t to) { return m_state.compare_exchange_strong(from, to); }

    std::atomic<pid_t> m_state = Free;
    Calls m_calls; // the handler's until Answered
};
static_assert(std::atomic<pid_t>::is_always_lock_free);

// None of these has a destructor, as a signal may arrive while the process exits.
constinit std::array<Inquiry, 16> inquiries;
constinit std::atomic<int> takenSignal = 0;
constinit std::mutex takingMutex;

void answerInquiries(int, siginfo_t *, void *context)
{
    const int savedErrno = errno;
    const auto thread = pid_t(syscall(SYS_gettid));
    const auto returnAddress = Address(__builtin_extract_return_addr(__builtin_return_address(0)));
    for (Inquiry &inquiry : inquiries)
        inquiry.answer(thread, returnAddress, context);
    errno = savedErrno;
}

std::optional<struct sigaction> actionOf(int number)
{
    struct sigaction action = {};
    if (number == 0 || sigaction(number, nullptr, &action) != 0)
        return {};
    return action;
}

bool isOurs(int number)
{
    const auto action = actionOf(number);
    return action && action->sa_sigaction == answerInquiries;
}

// One that is blocked has no handler either, but may be read with sigwait() or a signalfd.
bool isFree(int number)
{
    sigset_t blocked;
    sigemptyset(&blocked);
    pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
    const auto action = actionOf(number);
    return action && action->sa_handler == SIG_DFL && sigismember(&blocked, number) == 0;
}

// The handler could wake nobody without a lock or a descriptor, and hangs are rare.
template <class Condition>
bool pollUntil(Clock::time_point deadline, Condition condition)
{
    while (!condition()) {
        if (Clock::now() >= deadline)
            return false;
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    return true;
}

Calls ask(pid_t id, Clock::time_point deadline)
{
    Inquiry *inquiry = nullptr;
    const auto openAny = [&] {
        for (Inquiry &each : inquiries) {
            if (each.open(id)) {
                inquiry = &each;
                return true;
            }
        }
        return false;
    };
    if (!pollUntil(deadline, openAny))
        return {};

    // Without the handler, the signal would end the process.
    const int number = takenSignal;
    if (isOurs(number) && syscall(SYS_tgkill, getpid(), id, number) == 0)
        pollUntil(deadline, [inquiry] { return inquiry->isAnswered(); });
    return inquiry->close(id);
}

} // namespace

bool take()
{
    // The unwinder sets itself up at its first use, which a handler could not do safely.
    Calls::from(0);

    const std::lock_guard lock(takingMutex);
    if (isOurs(takenSignal))
        return true;
    struct sigaction action = {};
    action.sa_sigaction = answerInquiries;
    action.sa_flags = SA_RESTART | SA_SIGINFO;
    sigemptyset(&action.sa_mask);
    // Programs count theirs up from SIGRTMIN.
    for (int number = SIGRTMAX; number >= SIGRTMIN; --number) {
        if (isFree(number) && sigaction(number, &action, nullptr) == 0) {
            takenSignal = number;
            return true;
        }
    }
    return false;
}

QStringList stackOf(Platform::ThreadId thread)
{
    if (thread == 0 || thread > Platform::ThreadId(std::numeric_limits<pid_t>::max()))
        return {};
    const auto id = pid_t(thread);
    const Clock::time_point deadline = Clock::now() + PatienceWithThread;

    Calls calls = ask(id, deadline);
    for (int tries = 1; tries < MostTries && calls.addresses().size() == 1; ++tries) {
        if (const Calls again = ask(id, deadline); !again.addresses().empty())
            calls = again;
    }
    return framesOf(calls.addresses(), *loadedModules());
}

} // namespace Steward::Stacks::TraceSignal
