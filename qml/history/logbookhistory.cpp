#include "history/logbookhistory.h"

#include "controls/healthwords.h"
#include "history/historywords.h"

#include <QtCore/QThreadPool>

namespace Steward::Qml {

namespace {

// Freeing a full logbook's failures takes long enough to be seen. There is no pool while the
// application object's children are destroyed.
template <class T>
void freeElsewhere(T value)
{
    if (QThreadPool *pool = value == T() ? nullptr : QThreadPool::globalInstance())
        pool->start([unwanted = std::move(value)] {});
}

} // namespace

void LogbookHistory::setLogbook(AbstractLogbook *logbook)
{
    if (logbook == m_logbook)
        return;
    m_logbook = logbook;
    readAfresh();
    Q_EMIT logbookChanged();
}

void LogbookHistory::setHours(int hours)
{
    if (hours == m_hours)
        return;
    m_hours = hours;
    readAfresh();
    Q_EMIT hoursChanged();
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

QVariant LogbookHistory::selection() const
{
    return m_shown && m_selection ? HistoryWords::selection(*m_selection, *m_shown) : QVariantMap();
}

void LogbookHistory::select(int row, double place, double reach)
{
    if (m_shown && row >= 0 && row <= std::ssize(m_shown->rows))
        setSelection(Selection::at(*m_shown, row, place, reach));
}

void LogbookHistory::clearSelection()
{
    setSelection(std::nullopt);
}

void LogbookHistory::readAfresh()
{
    m_reader.reset();
    show(nullptr);
    if (!m_logbook)
        return;
    m_reader = std::make_unique<LogbookReader>(m_logbook, m_hours);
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
    } else {
        m_timelines.replace(0, 0, {});
        m_selection.reset();
    }
    listFailures();
    freeElsewhere(std::move(before));
}

void LogbookHistory::setSelection(const std::optional<Selection> &selection)
{
    const auto change = [this, selection] {
        m_selection = selection;
        // The new rows have nothing to do with the old, so the view starts at its top again.
        m_failures.replace(0, 0, {});
        freeElsewhere(std::exchange(m_listed, {}));
        listFailures();
    };
    m_changes.run(this, change, [this] { Q_EMIT changed(); });
}

void LogbookHistory::listFailures()
{
    QList<LogbookEntry> before = std::exchange(m_listed, {});
    if (m_shown)
        m_listed = m_selection ? m_selection->entriesIn(*m_shown) : m_shown->failures;
    const QList<LogbookEntry> &now = m_listed;
    const auto firstOld = std::ranges::partition_point(now, [&](const LogbookEntry &entry) {
        return !before.isEmpty() && entry.id > before.constFirst().id;
    });
    m_failures.replace(int(now.size()), int(firstOld - now.begin()),
                       [now](int row) { return HistoryWords::failure(now[row]); });
    freeElsewhere(std::move(before));
}

} // namespace Steward::Qml
