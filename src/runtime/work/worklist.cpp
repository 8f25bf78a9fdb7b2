#include "runtime/work/worklist.h"

namespace Steward::Private {

using Detail::Work;

Instant WorkEntry::deadline(Instant earlierFinish) const
{
    if (work->terms.timeout)
        return after(since, *work->terms.timeout);
    return work->isCall() ? after(std::max(since, earlierFinish), DefaultCallTimeout) : Never;
}

Callback WorkEntry::callback() const
{
    const Detail::Work::Terms &terms = work->terms;
    const QStringView what = work->isCall()        ? QStringView(u"a call to")
                             : work->needsWorker() ? QStringView(u"a post to")
                             : terms.kind == Detail::Work::Kind::Spawn
                                 ? QStringView(u"a task of")
                                 : QStringView(u"a posted function of");
    return {what, terms.place, terms.timeout ? after(since, *terms.timeout) : Instant()};
}

void WorkList::add(WorkEntry entry)
{
    m_waitingSettings += int(entry.work->isSetting());
    (entry.work->isCall() ? m_calls : m_posts).push_back(std::move(entry));
}

const std::deque<WorkEntry> &WorkList::lineOfNext() const
{
    const bool isCall =
        m_posts.empty() || (!m_calls.empty() && m_calls.front().number < m_posts.front().number);
    return isCall ? m_calls : m_posts;
}

bool WorkList::hasWaitingUpTo(quint64 number) const
{
    const std::deque<WorkEntry> &line = lineOfNext();
    return !line.empty() && line.front().number <= number;
}

const WorkEntry &WorkList::beginNext()
{
    Q_ASSERT(!m_current);
    std::deque<WorkEntry> &line = &lineOfNext() == &m_calls ? m_calls : m_posts;
    m_current.emplace(std::move(line.front())).earlierFinish = m_lastFinish;
    line.pop_front();
    m_waitingSettings -= int(m_current->work->isSetting());
    return *m_current;
}

void WorkList::finishCurrent(Instant now)
{
    noteFinish(*m_current, now);
    m_current.reset();
}

WorkList::Suspended WorkList::suspendCurrent()
{
    return addSuspended(*std::exchange(m_current, std::nullopt));
}

WorkList::Suspended WorkList::addSuspended(WorkEntry entry)
{
    return m_suspended.insert(m_suspended.end(), std::move(entry));
}

// Later work is told through its neighbour, and a sweep passes that on.
void WorkList::finish(Suspended entry, Instant now)
{
    noteFinish(*entry, now);
    if (const auto next = m_suspended.erase(entry); next != m_suspended.end())
        next->earlierFinish = now;
    if (m_current)
        m_current->earlierFinish = now;
}

void WorkList::noteFinish(const WorkEntry &entry, Instant now)
{
    m_lastFinish = now;
    m_overdueCount -= int(entry.isOverdue);
    depart(*entry.work);
}

// One writer at a time, so it needs no atomic addition.
void WorkList::depart(const Work &work)
{
    std::atomic<qint64> &count = m_departures[work.isCall()];
    count.store(count.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
}

WorkList::Swept WorkList::sweep(Instant now, quint64 executesUpTo)
{
    Swept swept;
    m_nextDeadline = Never;
    // A caller that is not blocked has usually ended by the next sweep, and its call waits on.
    const auto isStillEnding = [](WorkEntry &entry) {
        const std::shared_ptr<const Run> caller = entry.caller.lock();
        const bool isEnding = caller && caller->isEnding() && !caller->hasEnded();
        if (caller)
            Disposal::dispose(caller); // it may hold the last reference to another engine
        return std::exchange(entry.callerWasEnding, isEnding) && isEnding;
    };
    for (WorkEntry &entry : m_calls) {
        const Instant deadline = entry.deadline(m_lastFinish);
        Works *into = entry.work->isCancelled()                             ? &swept.cancelled
                      : deadline <= now                                     ? &swept.expired
                      : entry.number > executesUpTo && isStillEnding(entry) ? &swept.ofEndingCallers
                                                                            : nullptr;
        if (into) {
            depart(*entry.work);
            into->push_back(std::move(entry.work));
        } else {
            m_nextDeadline = std::min(m_nextDeadline, deadline);
        }
    }
    std::erase_if(m_calls, [](const WorkEntry &entry) { return !entry.work; });

    Instant earlierFinish{};
    for (WorkEntry &entry : m_suspended) {
        earlierFinish = std::max(earlierFinish, entry.earlierFinish);
        checkBegun(entry, earlierFinish, now, swept.overdue);
    }
    if (m_current)
        checkBegun(*m_current, m_current->earlierFinish, now, swept.overdue);
    return swept;
}

void WorkList::checkBegun(WorkEntry &entry, Instant earlierFinish, Instant now, Works &overdue)
{
    if (entry.isOverdue)
        return;
    if (const Instant deadline = entry.deadline(earlierFinish); deadline > now) {
        m_nextDeadline = std::min(m_nextDeadline, deadline);
        return;
    }
    entry.isOverdue = true;
    ++m_overdueCount;
    overdue.push_back(entry.work);
}

WorkList::Works WorkList::takeWaiting(bool (*which)(const Work &))
{
    Works taken;
    for (std::deque<WorkEntry> *line : {&m_calls, &m_posts}) {
        for (WorkEntry &entry : *line) {
            if (which(*entry.work)) {
                m_waitingSettings -= int(entry.work->isSetting());
                depart(*entry.work);
                taken.push_back(std::move(entry.work));
            }
        }
        std::erase_if(*line, [](const WorkEntry &entry) { return !entry.work; });
    }
    return taken;
}

WorkList::Works WorkList::begun() const
{
    Works works;
    for (const WorkEntry &entry : m_suspended)
        works.push_back(entry.work);
    if (m_current)
        works.push_back(m_current->work);
    return works;
}

void WorkList::fill(WorkReport &report, quint64 executesUpTo) const
{
    report.waiting = std::ssize(m_calls) + std::ssize(m_posts) - m_waitingSettings;
    report.begun = qsizetype(m_suspended.size()) + int(hasCurrent()) - m_overdueCount;
    report.nextSince = hasWaitingUpTo(executesUpTo) ? lineOfNext().front().since : Never;
    report.begunSince = std::max(m_current ? m_current->since : Instant(),
                                 m_suspended.empty() ? Instant() : m_suspended.back().since);
    report.lastFinish = m_lastFinish;
}

} // namespace Steward::Private
