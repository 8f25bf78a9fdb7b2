#include "logbook/entries/entryfolder.h"

#include "health/condition.h"

using namespace Qt::StringLiterals;

namespace Steward::Private {

namespace {

constexpr Duration QuietSpell = std::chrono::minutes(10);
constexpr std::size_t MostFailureFolds = 8;

bool isUp(const LogbookEntry &entry)
{
    return isWorking(conditionOf(entry));
}

} // namespace

bool EntryFolder::Allowance::take(SteadyTime time)
{
    if (time - std::exchange(m_latestEvent, time) >= QuietSpell)
        m_used = 0;
    if (m_used == m_size)
        return false;
    ++m_used;
    return true;
}

void EntryFolder::change(Draft draft, SteadyTime time, Backlog *backlog)
{
    LogbookEntry entry = draft.entry;
    const bool standsAsBefore = m_latest && m_latest->kind == entry.kind
                                && m_latest->state == entry.state
                                && m_latest->health == entry.health;
    // News that stands for several changes may have gone round a whole loop.
    const bool isRewording = standsAsBefore && entry.count == 1;
    if (isRewording && m_latest->message == entry.message)
        return;

    if (backlog && (isRewording ? m_rewordings : m_changes).take(time)) {
        m_changeFold.reset();
        backlog->add(std::move(draft));
    } else if (backlog) {
        foldChange(std::move(draft), time, *backlog);
    }
    m_latest = std::move(entry);
    m_changedAt = time;
}

// A clean stop clears it. So if it is still there when the next run has ended, it has come again.
Error EntryFolder::takeStopError(const ServiceInfo &info)
{
    const bool isOfThisRun =
        info.state == ServiceState::Running || info.state == ServiceState::Stopping;
    const bool isNews = std::exchange(m_stopError, info.stopError) != info.stopError
                        || (m_hasRunSinceStopError && !isOfThisRun);
    m_hasRunSinceStopError =
        info.state == ServiceState::Running || (m_hasRunSinceStopError && isOfThisRun && !isNews);
    return isNews ? info.stopError : Error();
}

void EntryFolder::foldChange(Draft draft, SteadyTime time, Backlog &backlog)
{
    if (!m_changeFold || time - m_changeFoldBegan >= LongestFold) {
        m_changeFold = backlog.add(std::move(draft));
        m_changeFoldBegan = time;
        m_foldedUptime = {};
        return;
    }
    LogbookEntry &fold = m_changeFold->entry;
    if (isUp(fold))
        m_foldedUptime += time - m_changedAt;
    draft.entry.id = fold.id;
    draft.entry.time = fold.time;
    draft.entry.count += fold.count;
    draft.entry.uptime = std::chrono::duration_cast<Duration>(m_foldedUptime);
    fold = std::move(draft.entry);
    backlog.revise(m_changeFold);
}

void EntryFolder::fail(Draft draft, SteadyTime time, Backlog &backlog)
{
    const bool isAllowed = m_failures.take(time);
    if (isAllowed || time - m_failureFoldsBegan >= LongestFold)
        m_failureFolds.clear();
    if (isAllowed) {
        backlog.add(std::move(draft));
        return;
    }

    if (m_failureFolds.empty())
        m_failureFoldsBegan = time;
    foldFailure(std::move(draft), backlog);
}

void EntryFolder::foldFailure(Draft draft, Backlog &backlog)
{
    const auto stack =
        backlog.lookUpStackNow(draft) ? std::optional(draft.entry.stack) : std::nullopt;
    const QString message = draft.entry.message;
    const Likeness likeness(draft.entry.state, gistOf(message), stack);
    // Failures that are never alike end up in one entry.
    const bool hasRoom =
        m_failureFolds.size() < MostFailureFolds || m_failureFolds.contains(likeness);
    FailureFold &fold = m_failureFolds[hasRoom ? likeness : Likeness(draft.entry.state, {}, {})];
    if (!fold.draft) {
        fold = {backlog.add(std::move(draft)), likeness, message};
        return;
    }
    LogbookEntry &entry = fold.draft->entry;
    fold.isMixed |= likeness != fold.likeness;
    if (fold.isMixed)
        entry.message = fold.message + u" (and other failures)"_s;
    else if (!stack)
        entry.message = fold.message + u" (and others, perhaps thrown elsewhere)"_s;
    else if (message != fold.message)
        entry.message = withOtherNumbers(fold.message);
    entry.count += draft.entry.count;
    entry.until = draft.entry.until;
    backlog.revise(fold.draft);
}

void EntryFolder::endFolds()
{
    m_changeFold.reset();
    m_failureFolds.clear();
}

void EntryFolder::restate(const Moment &moment, qint64 count, Backlog &backlog)
{
    endFolds();
    if (!m_latest || isRemoved())
        return;
    Draft draft{*m_latest};
    draft.entry.time = draft.entry.until = moment.wall;
    draft.entry.count = count;
    backlog.add(std::move(draft));
}

} // namespace Steward::Private
