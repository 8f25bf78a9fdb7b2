#pragma once

#include "runtime/threads/afterunlock.h"
#include "runtime/threads/token.h"

#include <Steward/context.h>

#include <atomic>

namespace Steward::Private {

// Whether a run has been told to end, and the ways to hear of that. Safe on any thread.
class Cancellation
{
public:
    // Under the engine's lock. The first reason is kept.
    void cancel(Context::CancelReason reason, AfterUnlock &afterUnlock);

    // Never waits, so it can be asked under the engine's lock.
    bool isCancelled() const { return m_reason != Context::CancelReason::NotCancelled; }
    // Whoever sees the run cancelled through this also finds its stop token raised.
    Context::CancelReason reason() const;
    // Blocks until then, or until the run is cancelled.
    void sleepUntil(Instant deadline);

    Token &stopToken() { return m_stopToken; }
    Token &drainToken() { return m_drainToken; }

private:
    std::atomic<Context::CancelReason> m_reason = Context::CancelReason::NotCancelled;
    Token m_stopToken;
    Token m_drainToken;
    std::mutex m_sleepMutex;
    std::condition_variable m_sleepers;
};

} // namespace Steward::Private
