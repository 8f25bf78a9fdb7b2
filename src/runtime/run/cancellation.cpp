#include "runtime/run/cancellation.h"

#include "platform/sleeping.h"

namespace Steward::Private {

void Cancellation::cancel(Context::CancelReason reason, AfterUnlock &afterUnlock)
{
    Q_ASSERT(reason != Context::CancelReason::NotCancelled);
    if (isCancelled())
        return;
    afterUnlock.help(m_stopToken.fire([&] { m_reason = reason; }));
    const std::lock_guard lock(m_sleepMutex);
    m_sleepers.notify_all();
}

Context::CancelReason Cancellation::reason() const
{
    const Context::CancelReason reason = m_reason;
    if (reason != Context::CancelReason::NotCancelled)
        m_stopToken.awaitRaised();
    return reason;
}

void Cancellation::sleepUntil(Instant deadline)
{
    std::unique_lock lock(m_sleepMutex);
    Platform::waitUntil(m_sleepers, lock, deadline, [this] { return isCancelled(); });
}

} // namespace Steward::Private
