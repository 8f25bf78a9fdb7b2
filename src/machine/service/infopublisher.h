#pragma once

#include "machine/service/restarttracker.h"
#include "machine/service/serviceview.h"

namespace Steward::Private {

// A service's ServiceInfo, and the telling of its changes.
class InfoPublisher
{
public:
    InfoPublisher(ServiceId id, const ServiceSpec &spec);

    const ServiceInfo &info() const { return m_info; }
    const HealthViews &health() const { return m_health; }

    // For a change that the next publish() is to tell.
    ServiceInfo &edit();
    void setState(ServiceState state, const Now &now, Duration backoff);
    void reportProgress(const QString &text, double fraction);
    void clearProgress();

    // While a run winds down, details wait for the transition that is about to come. This has the
    // next publish() tell them all the same.
    void hurry() { m_isUrgent = true; }

    void publishAddition(Group &group, const ServiceView &view);
    void publish(Group &group, const ServiceView &view, const RestartTracker &restarts,
                 bool isWindingDown);

private:
    void update(const Group &group, const ServiceView &view);
    void extendHistory(const Now &now);

    ServiceInfo m_info;
    HealthViews m_health;
    // Since it was last told.
    bool m_hasChanged = false;
    bool m_hasMoved = false; // into a state, even if that is the same
    bool m_hasProgressed = false;
    bool m_isUrgent = false;
};

} // namespace Steward::Private
