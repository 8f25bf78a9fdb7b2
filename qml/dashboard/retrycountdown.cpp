#include "dashboard/retrycountdown.h"

#include <QtCore/QDeadlineTimer>

namespace Steward::Qml {

RetryCountdown::RetryCountdown(QObject *parent) : QObject(parent)
{
    m_timer.setTimerType(Qt::PreciseTimer);
    connect(&m_timer, &QTimer::timeout, this, &RetryCountdown::refresh);
}

void RetryCountdown::setDue(const QVariant &due)
{
    if (std::exchange(m_due, due) == due)
        return;
    refresh();
    Q_EMIT dueChanged();
}

void RetryCountdown::setActive(bool active)
{
    if (std::exchange(m_active, active) == active)
        return;
    refresh();
    Q_EMIT activeChanged();
}

QString RetryCountdown::text() const
{
    const qint64 minutes = m_seconds / 60;
    if (!m_due.isValid())
        return {};
    if (m_seconds <= 0)
        return tr("Retrying");
    if (minutes < 1)
        return tr("Retry in %1 s").arg(m_seconds);
    if (minutes < 60)
        return tr("Retry in %1 min %2 s").arg(minutes).arg(m_seconds % 60);
    return tr("Retry in %1 h %2 min").arg(minutes / 60).arg(minutes % 60);
}

void RetryCountdown::refresh()
{
    const auto remaining = m_due.value<QDeadlineTimer>().remainingTimeAsDuration();
    const qint64 left = std::chrono::ceil<std::chrono::milliseconds>(remaining).count();
    m_seconds = left > 0 ? (left - 1) / 1000 + 1 : 0;
    if (m_active && left > 0)
        m_timer.start(int((left - 1) % 1000 + 1));
    else
        m_timer.stop();
    Q_EMIT refreshed();
}

} // namespace Steward::Qml
