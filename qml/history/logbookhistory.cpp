#include "history/logbookhistory.h"

#include "controls/healthwords.h"
#include "history/historywords.h"

#include <QtCore/QThreadPool>

namespace Steward::Qml {

void LogbookHistory::setLogbook(AbstractLogbook *logbook)
{
    if (logbook == m_logbook)
        return;
    m_logbook = logbook;
    readAfresh();
    Q_EMIT logbookChanged();
}

void LogbookHistory::setDays(int days)
{
    if (days == m_days)
        return;
    m_days = days;
    readAfresh();
    Q_EMIT daysChanged();
}

QVariantList LogbookHistory::legend()
{
    return HistoryWords::legend();
}

QStringList LogbookHistory::axis() const
{
    return m_shown ? HistoryWords::axis(m_shown->period) : QStringList();
}

QVariant LogbookHistory::application() const
{
    return QVariant::fromValue(m_shown ? m_shown->application.timeline() : Timeline());
}

QString LogbookHistory::problem() const
{
    const Error error = m_logbook ? m_logbook->error() : Error();
    return error ? HealthWords::shortened(error.message()) : QString();
}

void LogbookHistory::readAfresh()
{
    m_reader.reset();
    show(nullptr);
    if (!m_logbook)
        return;
    m_reader = std::make_unique<LogbookReader>(m_logbook, m_days);
    connect(m_reader.get(), &LogbookReader::read, this, &LogbookHistory::show);
    connect(m_logbook, &QObject::destroyed, m_reader.get(), [this] {
        readAfresh();
        Q_EMIT logbookChanged();
    });
}

void LogbookHistory::show(const std::shared_ptr<const HistorySummary> &historySummary)
{
    m_changes.run(
        this, [this, historySummary] { replaceRows(historySummary); },
        [this] { Q_EMIT changed(); });
}

void LogbookHistory::replaceRows(const std::shared_ptr<const HistorySummary> &historySummary)
{
    std::shared_ptr<const HistorySummary> before = std::exchange(m_shown, historySummary);
    if (const HistorySummary *now = m_shown.get()) {
        // The application has the first row.
        m_timelines.replace(int(now->rows.size()) + 1, 0, [now](int row) {
            return row == 0 ? HistoryWords::application(*now)
                            : HistoryWords::service(now->rows[row - 1]);
        });
        const bool hadFailures = before && !before->failures.isEmpty();
        const auto firstOld = std::ranges::partition_point(now->failures, [&](const auto &entry) {
            return hadFailures && entry.id > before->failures.front().id;
        });
        m_failures.replace(int(now->failures.size()), int(firstOld - now->failures.begin()),
                           [now](int row) { return HistoryWords::failure(now->failures[row]); });
    } else {
        m_timelines.replace(0, 0, {});
        m_failures.replace(0, 0, {});
    }

    // Freeing a full logbook's failures takes long enough to be seen. There is no pool while the
    // application object's children are destroyed.
    if (QThreadPool *pool = before ? QThreadPool::globalInstance() : nullptr)
        pool->start([unwanted = std::move(before)] {});
}

} // namespace Steward::Qml
