#pragma once

#include <Steward/context.h>

namespace Steward::Private {

// How far one run has come. Each function is one arrow, and asserts that it may be taken.
//
//   Starting -> Serving -> [Leaving] -> [Held] -> AwaitingStop -> Stopping -> Stopped -> CleaningUp
//   Starting -> CancelledInStart -> AwaitingStop, or Stopped if its `start` fails
//   Starting -> StartFailed -> Stopped
class RunPhase
{
public:
    enum Value : quint8 {
        Starting,
        StartFailed, // it is about to be cancelled
        Serving,
        Leaving, // asked to end, it serves its dependants until they have ended

        // From here on it has been cancelled.
        CancelledInStart,
        Held, // its stop waits for its dependants
        AwaitingStop, // in a shutdown, its stop waits for its turn
        Stopping,
        Stopped, // its `run` callback or a probe may have yet to return
        CleaningUp,
    };

    bool operator==(Value value) const { return m_value == value; }

    bool isStarting() const { return m_value == Starting || m_value == CancelledInStart; }
    bool isCancelled() const { return m_value >= CancelledInStart; }
    bool isEnding() const { return m_value >= Leaving; }
    bool owesStop() const { return m_value == Held || m_value == AwaitingStop; }
    bool isPastStop() const { return m_value == StartFailed || m_value >= Stopped; }
    bool hasStartedCleanly() const { return m_hasStartedCleanly; }
    // While it is Leaving.
    Context::CancelReason reasonForLeaving() const { return m_reason; }

    void start()
    {
        move(isStarting(), isCancelled() ? AwaitingStop : Serving);
        m_hasStartedCleanly = true;
    }
    void failToStart() { move(isStarting(), isCancelled() ? Stopped : StartFailed); }

    void leave(Context::CancelReason reason)
    {
        move(m_value == Serving || m_value == Leaving, Leaving);
        m_reason = reason;
    }
    void stay() { move(m_value == Leaving, Serving); }

    // Only a run that has started can have dependants.
    void cancel(bool isHeld)
    {
        if (m_hasStartedCleanly)
            move(!isCancelled(), isHeld ? Held : AwaitingStop);
        else
            move(!isCancelled() && !isHeld, m_value == Starting ? CancelledInStart : Stopped);
    }
    void release() { move(m_value == Held, AwaitingStop); }

    void beginStop() { move(owesStop(), Stopping); }
    void finishStop() { move(owesStop() || m_value == Stopping, Stopped); }
    void beginCleanUp() { move(m_value == Stopped, CleaningUp); }

private:
    void move([[maybe_unused]] bool isAllowed, Value next)
    {
        Q_ASSERT(isAllowed);
        m_value = next;
    }

    Value m_value = Starting;
    bool m_hasStartedCleanly = false;
    Context::CancelReason m_reason = Context::CancelReason::NotCancelled;
};

} // namespace Steward::Private
