#include "history/logbookreader.h"

#include <QtCore/QFutureWatcher>
#include <QtCore/QPromise>
#include <QtCore/QThreadPool>

namespace Steward::Qml {

namespace {

// Hands the finished future to `then`, and keeps no copy, so that `then` decides which thread frees
// the result. Nothing is called once `owner` is gone.
template <class T, class Then>
void whenFinished(const QFuture<T> &future, QObject *owner, Then then)
{
    auto *watcher = new QFutureWatcher<T>(owner);
    QObject::connect(watcher, &QFutureWatcherBase::finished, owner, [watcher, then]() mutable {
        QFuture<T> finished = watcher->future();
        watcher->blockSignals(true);
        watcher->setFuture({});
        watcher->deleteLater();
        then(std::move(finished));
    });
    watcher->setFuture(future);
}

} // namespace

LogbookReader::LogbookReader(const AbstractLogbook *logbook, int hours)
    : m_logbook(logbook),
      m_hours(hours)
{
    connect(logbook, &AbstractLogbook::entriesChanged, this, &LogbookReader::noteChange);
    connect(logbook, &AbstractLogbook::errorChanged, this, &LogbookReader::noteChange);
    m_passingTime.callOnTimeout(this, &LogbookReader::noteChange);
    m_passingTime.start(std::chrono::minutes(1));
    ask();
}

void LogbookReader::noteChange()
{
    m_isStale = true;
    if (!m_isBusy)
        ask();
}

void LogbookReader::ask()
{
    m_isBusy = true;
    m_isStale = false;
    m_sinceAsked.start();
    const QDateTime from = QDateTime::currentDateTimeUtc().addSecs(qint64(m_hours) * -3'600);
    const Entries state = m_logbook->stateAt(from);
    // There is no upper limit, because a span ends in the future if the clock was set back.
    whenFinished(m_logbook->entries(from, {}), this, [this, state, from](Entries entries) {
        const qint64 start = from.toMSecsSinceEpoch();
        const Period period{start, std::max(QDateTime::currentMSecsSinceEpoch(), start) + 1};
        digest(state, std::move(entries), period, !m_logbook->error());
    });
}

void LogbookReader::digest(Entries state, Entries entries, Period period, bool isRecording)
{
    using Digest = std::shared_ptr<const HistorySummary>;
    const auto promise = std::make_shared<QPromise<Digest>>();
    promise->start();
    whenFinished(promise->future(), this, [this](const QFuture<Digest> &digested) {
        rest();
        if (digested.resultCount() > 0)
            Q_EMIT read(digested.result());
    });
    QThreadPool::globalInstance()->start(
        [promise, state = std::move(state), entries = std::move(entries), period, isRecording] {
            promise->addResult(std::make_shared<const HistorySummary>(HistorySummary::of(
                state.results().value(0) + entries.results().value(0), period, isRecording)));
            promise->finish();
        });
}

// A large logbook that keeps changing would otherwise occupy a whole core.
void LogbookReader::rest()
{
    const Duration pause(std::min<qint64>(9 * m_sinceAsked.elapsed(), 30'000));
    QTimer::singleShot(pause, this, [this] {
        m_isBusy = false;
        if (m_isStale)
            ask();
    });
}

} // namespace Steward::Qml
