#pragma once

#include "machine/group.h"

#include <memory>

namespace Steward::Private {

// A service's latest failure, from when it happens until it has been told and made good.
class FailureTracker
{
public:
    void noteCleanStart()
    {
        m_hasEverStarted = true;
        m_isFailing = m_hasMadeUnableToStart = false;
    }

    // It is told once its run is cleaned up, so that receivers find the state that follows from it.
    // A slow cleanup holds the news back only briefly.
    void noteFailure(Group &group, ServiceEvent event)
    {
        constexpr Duration LongestSilence{250};
        m_isFailing = true;
        m_number = ++group.failureCount;
        m_untold = std::make_unique<ServiceEvent>(std::move(event));
        m_tellBy = after(group.now.awake, LongestSilence);
    }

    // The service is down for another reason now.
    void forgive() { m_isFailing = false; }
    void setHasMadeUnableToStart(bool has) { m_hasMadeUnableToStart = has; }

    // A dependant often notices a fault before its dependency does. So its failure stops the
    // controller only if no dependency has shown one of its own soon after.
    void putOffGivingUp(const Now &now) { m_givesUpAt = after(now.awake, Duration(1'000)); }
    // Returns whether it was put off until that time or sooner.
    bool takeGivingUp(Instant upTo)
    {
        if (m_givesUpAt == Never || m_givesUpAt > upTo)
            return false;
        m_givesUpAt = Never;
        return true;
    }
    bool isGivingUpPutOff() const { return m_givesUpAt != Never; }

    // Null if there is none.
    std::unique_ptr<ServiceEvent> takeUntold()
    {
        m_tellBy = Never;
        return std::move(m_untold);
    }
    bool isUntold(const Error &error) const { return m_untold && m_untold->error == error; }
    Instant tellBy() const { return m_tellBy; }
    Instant next() const { return std::min(m_tellBy, m_givesUpAt); }

    bool hasEverStarted() const { return m_hasEverStarted; }
    // From a failure until the next clean start.
    bool isFailing() const { return m_isFailing; }
    bool hasMadeUnableToStart() const { return m_hasMadeUnableToStart; }
    // The place of its latest failure among all of the group's.
    quint64 number() const { return m_number; }

private:
    std::unique_ptr<ServiceEvent> m_untold; // on the heap, as most services never fail
    Instant m_tellBy = Never;
    Instant m_givesUpAt = Never;
    quint64 m_number = 0;
    bool m_hasEverStarted = false;
    bool m_isFailing = false;
    bool m_hasMadeUnableToStart = false;
};

} // namespace Steward::Private
