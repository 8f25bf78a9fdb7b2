#pragma once

#include "runtime/work/offeredwork.h"

#include <list>
#include <unordered_map>

namespace Steward::Private {

// A service's work from when it is accepted until it has finished. It has no lock, and calls none
// of users' code: what it removes, it hands back.
class WorkList
{
public:
    using Suspended = std::list<WorkEntry>::iterator;
    using Works = std::vector<std::shared_ptr<Detail::Work>>;

    struct Swept
    {
        Works expired; // they never ran
        Works ofEndingCallers; // nor did these
        Works cancelled;
        Works overdue; // they have begun, and go on
        bool hasRecalled = false; // so the rest is to be offered afresh
    };

    void add(WorkEntry entry);
    bool hasWaitingUpTo(quint64 number) const;

    // The oldest, which is the current one until it finishes or is suspended.
    const WorkEntry &beginNext();
    bool hasCurrent() const { return m_current.has_value(); }
    void finishCurrent(Instant now);
    Suspended suspendCurrent();
    Suspended addSuspended(WorkEntry entry);
    void finish(Suspended entry, Instant now);

    // For a Worker in a child process.
    void offerThrough(std::shared_ptr<Detail::TicketGate> gate);
    bool isNextForChild() const;
    bool hasRoomForOffer() const { return m_child && m_child->offered.hasRoom(); }
    bool hasOffers() const { return m_child && !m_child->offered.entries().empty(); }
    std::pair<const WorkEntry &, Detail::WorkTicket> offerNext();
    // Finds out which offers have begun.
    void followOffers();
    // The same, and the others wait as before.
    void recallOffers();
    bool isOfferOpen(Detail::WorkTicket ticket) const;
    // Null for a ticket that is not open.
    std::shared_ptr<Detail::Work> begunOffer(Detail::WorkTicket ticket);
    std::shared_ptr<Detail::Work> finishOffer(Detail::WorkTicket ticket, Instant now);
    // Gives those that had begun.
    Works endOffers(Instant now);

    // Work with a higher number than that waits for another run.
    Swept sweep(Instant now, quint64 executesUpTo);
    Works takeWaiting(bool (*which)(const Detail::Work &));
    Works begun() const;
    // The nearest timeout.
    Instant nextDeadline() const { return m_nextDeadline; }
    bool hasWaitingCalls() const { return !m_calls.empty() || hasOffers(); }

    // How many have left, of the calls or of the rest. Safe on any thread.
    qint64 departures(bool ofCalls) const { return m_departures[ofCalls]; }
    void fill(WorkReport &report, quint64 executesUpTo) const;

private:
    struct Child
    {
        OfferedWork offered;
        std::unordered_map<Detail::WorkTicket, Suspended> begun{};
    };

    const std::deque<WorkEntry> &lineOfNext() const;
    WorkEntry takeNext();
    void beginOffers(std::size_t count);
    bool isAnyOfferOver(Instant now);
    void depart(const Detail::Work &work);
    void noteFinish(const WorkEntry &entry, Instant now);
    void checkBegun(WorkEntry &entry, Instant earlierFinish, Instant now, Works &overdue);

    // Apart, so that a sweep passes no posts. The numbers give the order.
    std::deque<WorkEntry> m_calls;
    std::deque<WorkEntry> m_posts;
    std::optional<WorkEntry> m_current;
    std::list<WorkEntry> m_suspended;
    std::unique_ptr<Child> m_child;
    qsizetype m_waitingSettings = 0;
    qsizetype m_overdueCount = 0;
    Instant m_lastFinish{};
    Instant m_nextDeadline = Never; // as of the last sweep
    std::array<std::atomic<qint64>, 2> m_departures{};
};

} // namespace Steward::Private
