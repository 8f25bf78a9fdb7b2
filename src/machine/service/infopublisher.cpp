#include "machine/service/infopublisher.h"

namespace Steward::Private {

InfoPublisher::InfoPublisher(ServiceId id, const ServiceSpec &spec)
    : m_info{.name = spec.name,
             .state = spec.autoStart ? ServiceState::Pending : ServiceState::Off,
             .serial = id,
             .dependsOn = spec.dependsOn,
             .switchedOff = !spec.autoStart}
{
}

ServiceInfo &InfoPublisher::edit()
{
    m_hasChanged = true;
    return m_info;
}

void InfoPublisher::setState(ServiceState state, const Now &now, Duration backoff)
{
    constexpr Duration LongestShownWait = std::chrono::years(1'000);
    const bool isBackoff = state == ServiceState::Backoff;
    edit().state = state;
    m_info.nextRestart =
        isBackoff ? now.wall.addMSecs(std::min(backoff, LongestShownWait).count()) : QDateTime();
    m_info.restartDeadline =
        isBackoff ? QDeadlineTimer(after(now.real, backoff)) : QDeadlineTimer();
    m_hasMoved = m_isUrgent = true;
}

void InfoPublisher::reportProgress(const QString &text, double fraction)
{
    m_info.progressText = text;
    m_info.progress = fraction >= 0 ? std::min(fraction, 1.0) : -1;
    ++m_info.progressReports;
    m_hasProgressed = true;
}

void InfoPublisher::clearProgress()
{
    if (m_info.progressText.isEmpty() && m_info.progress < 0)
        return;
    edit().progressText.clear();
    m_info.progress = -1;
}

void InfoPublisher::publishAddition(Group &group, const ServiceView &view)
{
    update(group, view);
    m_info.canRestart = m_hasChanged = false; // until it has begun
    m_info.revision = ++group.revision;
    group.tell(Tell::Added{std::make_shared<ServiceInfo>(m_info)});
}

void InfoPublisher::publish(Group &group, const ServiceView &view, const RestartTracker &restarts,
                            bool isWindingDown)
{
    update(group, view);
    if (m_info.restartCount != restarts.count() || m_info.totalRestarts != restarts.total()) {
        edit().restartCount = restarts.count();
        m_info.totalRestarts = restarts.total();
    }

    const bool mayTell = std::exchange(m_isUrgent, false) || !isWindingDown;
    if (!m_hasProgressed && !(m_hasChanged && mayTell))
        return;
    extendHistory(group.now);
    m_info.revision = ++group.revision;
    group.tell(Tell::Changed{std::make_shared<ServiceInfo>(m_info), !m_hasChanged});
    m_hasChanged = m_hasProgressed = false;
}

void InfoPublisher::update(const Group &group, const ServiceView &view)
{
    m_health = view.health();
    if (m_info.health != m_health.status.health || m_info.healthMessage != m_health.status.message
        || m_info.blockedBy != m_health.blockedBy) {
        edit().health = m_health.status.health;
        m_info.healthMessage = m_health.status.message;
        m_info.blockedBy = m_health.blockedBy;
    }

    if (const bool isReady = view.isReady(); m_info.ready != isReady)
        edit().ready = isReady;

    const std::pair allows(view.restartRefusal().isEmpty(), view.switchRefusal().isEmpty());
    if (allows != std::pair(m_info.canRestart, m_info.canSwitch)) {
        std::tie(m_info.canRestart, m_info.canSwitch) = allows;
        // A controller's own move to Stopping speaks for all of its services.
        m_hasChanged |= !group.isController() || !group.isShuttingDown();
    }
}

void InfoPublisher::extendHistory(const Now &now)
{
    const bool hasMoved = std::exchange(m_hasMoved, false);
    const ServiceState state = m_info.state;
    QList<HistoryEntry> &history = m_info.history;
    if (state == ServiceState::Pending || state == ServiceState::Starting
        || state == ServiceState::Stopping
        || (!hasMoved && !history.isEmpty() && history.constLast().health == m_info.health)) {
        return;
    }
    // Built anew at its exact size, as the copies that were told still share the old one.
    const qsizetype kept = std::min<qsizetype>(history.size(), ServiceInfo::HistoryLength - 1);
    QList<HistoryEntry> longer;
    longer.reserve(kept + 1);
    std::copy(history.cend() - kept, history.cend(), std::back_inserter(longer));
    longer.append({state, m_info.health, now.wall});
    history = std::move(longer);
}

} // namespace Steward::Private
