#include "systemd/progresswatch.h"

namespace Steward::Private {

ProgressWatch::ProgressWatch(const Controller &controller, QObject *parent) : QObject(parent)
{
    m_pause.setSingleShot(true);
    m_pause.setTimerType(Qt::PreciseTimer);
    m_pause.setInterval(std::chrono::seconds(1));
    m_pause.callOnTimeout(this, &ProgressWatch::passOn);
    connect(&controller, &Controller::serviceChanged, this, &ProgressWatch::note);
}

void ProgressWatch::note(const ServiceInfo &info)
{
    if (info.progressReports == 0)
        return;
    Seen &seen = m_seen[info.serial];
    const bool isShown = !info.progressText.isEmpty() || info.progress >= 0;
    m_owesReported = m_owesReported || info.progressReports > seen.reports;
    m_owesChanged = m_owesChanged || m_owesReported || isShown != seen.isShown;
    seen = {std::max(seen.reports, info.progressReports), isShown};
    if (!m_pause.isActive())
        passOn();
}

void ProgressWatch::passOn()
{
    if (!std::exchange(m_owesChanged, false))
        return;
    m_pause.start();
    if (std::exchange(m_owesReported, false))
        Q_EMIT reported();
    Q_EMIT changed();
}

} // namespace Steward::Private

#include "moc_progresswatch.cpp"
