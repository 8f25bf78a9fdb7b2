#include "runtime/work/worklist.h"

namespace Steward::Private {

using Detail::Work;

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

WorkEntry WorkList::takeNext()
{
    std::deque<WorkEntry> &line = &lineOfNext() == &m_calls ? m_calls : m_posts;
    WorkEntry entry = std::move(line.front());
    line.pop_front();
    return entry;
}

const WorkEntry &WorkList::beginNext()
{
    Q_ASSERT(!m_current);
    m_current.emplace(takeNext()).earlierFinish = m_lastFinish;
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

void WorkList::offerThrough(std::shared_ptr<Detail::TicketGate> gate)
{
    m_child = std::make_unique<Child>(Child{OfferedWork(std::move(gate))});
}

// One that is cancelled is answered here, as on a thread.
bool WorkList::isNextForChild() const
{
    const Work &work = *lineOfNext().front().work;
    return work.request() && !work.isCancelled();
}

bool WorkList::isOfferOpen(Detail::WorkTicket ticket) const
{
    return m_child
           && (Detail::WorkTicket(ticket - m_child->offered.oldestTicket())
                   < m_child->offered.entries().size()
               || m_child->begun.contains(ticket));
}

std::pair<const WorkEntry &, Detail::WorkTicket> WorkList::offerNext()
{
    const Detail::WorkTicket ticket = m_child->offered.add(takeNext());
    return {m_child->offered.entries().back(), ticket};
}

void WorkList::followOffers()
{
    if (hasOffers())
        beginOffers(m_child->offered.begun());
}

void WorkList::recallOffers()
{
    if (!hasOffers())
        return;
    beginOffers(m_child->offered.recall());
    while (hasOffers()) {
        WorkEntry entry = m_child->offered.takeNewest();
        (entry.work->isCall() ? m_calls : m_posts).push_front(std::move(entry));
    }
    m_child->offered.skipRecalled();
}

void WorkList::beginOffers(std::size_t count)
{
    for (; count > 0; --count) {
        const Detail::WorkTicket ticket = m_child->offered.oldestTicket();
        WorkEntry entry = m_child->offered.takeOldest();
        entry.earlierFinish = m_lastFinish;
        m_waitingSettings -= int(entry.work->isSetting());
        m_child->begun.emplace(ticket, addSuspended(std::move(entry)));
    }
}

std::shared_ptr<Work> WorkList::begunOffer(Detail::WorkTicket ticket)
{
    if (!m_child)
        return nullptr;
    // The child's word for it is enough, whatever the gate says.
    const Detail::WorkTicket before = ticket - m_child->offered.oldestTicket();
    if (before < m_child->offered.entries().size())
        beginOffers(std::size_t(before) + 1);
    const auto found = m_child->begun.find(ticket);
    return found == m_child->begun.end() ? nullptr : found->second->work;
}

std::shared_ptr<Work> WorkList::finishOffer(Detail::WorkTicket ticket, Instant now)
{
    // Most work has finished before anybody has looked whether it had begun.
    if (hasOffers() && ticket == m_child->offered.oldestTicket()) {
        WorkEntry entry = m_child->offered.takeOldest();
        m_waitingSettings -= int(entry.work->isSetting());
        noteFinish(entry, now);
        return std::move(entry.work);
    }
    std::shared_ptr<Work> work = begunOffer(ticket);
    if (work)
        finish(m_child->begun.extract(ticket).mapped(), now);
    return work;
}

WorkList::Works WorkList::endOffers(Instant now)
{
    recallOffers();
    std::vector<Suspended> begun;
    const std::unique_ptr<Child> child = std::move(m_child);
    for (const auto &[ticket, entry] : child->begun)
        begun.push_back(entry);
    std::ranges::sort(begun, {}, &WorkEntry::number);

    Works works;
    for (const Suspended entry : begun) {
        works.push_back(entry->work);
        finish(entry, now);
    }
    return works;
}

bool WorkList::isAnyOfferOver(Instant now)
{
    followOffers();
    if (!hasOffers())
        return false;
    return std::ranges::any_of(m_child->offered.entries(), [&](const WorkEntry &entry) {
        const Instant deadline = entry.deadline(m_lastFinish);
        if (deadline > now)
            m_nextDeadline = std::min(m_nextDeadline, deadline);
        return deadline <= now || entry.work->isCancelled();
    });
}

WorkList::Swept WorkList::sweep(Instant now, quint64 executesUpTo)
{
    Swept swept;
    m_nextDeadline = Never;
    swept.hasRecalled = isAnyOfferOver(now);
    if (swept.hasRecalled)
        recallOffers();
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
    recallOffers();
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
    if (hasOffers()) {
        report.waiting += std::ssize(m_child->offered.entries());
        report.nextSince = m_child->offered.entries().front().since;
    }
    report.begunSince = std::max(m_current ? m_current->since : Instant(),
                                 m_suspended.empty() ? Instant() : m_suspended.back().since);
    report.lastFinish = m_lastFinish;
}

} // namespace Steward::Private
