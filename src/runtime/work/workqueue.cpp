#include "runtime/work/workqueue.h"

#include "runtime/run/callbackscope.h"
#include "runtime/work/workrunner.h"
#include "runtime/work/worktable.h"

#include <Steward/handle.h>

using namespace Qt::StringLiterals;

namespace Steward::Private {

using Detail::Work;
using Kind = Error::Kind;

namespace {

// Waiting calls are looked at this often, because nothing announces that one has been cancelled or
// that its caller is ending.
constexpr Duration SweepInterval{100};
// Thousands of timeouts, each a moment after the last, share their sweeps.
constexpr Duration ShortestSweepInterval{2};
// A child process does not announce that it begins work, which a run that is ending has to know.
constexpr Duration OfferLookInterval{20};
constexpr std::size_t MostEntriesKept = 8'192;
constexpr quint64 All = std::numeric_limits<quint64>::max();

Instant firstLookAt(const WorkEntry &entry)
{
    return entry.work->isCall() ? std::min(entry.deadline({}), entry.since + SweepInterval) : Never;
}

Error callerIsEnding(const QString &service)
{
    return {Kind::Unavailable,
            u"no Worker of '%1' is running, and the caller is ending"_s.arg(service)};
}

} // namespace

WorkQueue::WorkQueue(WorkHost &host, QString name)
    : m_host(std::static_pointer_cast<WorkHost>(host.shared_from_this())),
      m_pauses(host.knownPauses()),
      m_name(std::move(name))
{
}

// Accepting

Error WorkQueue::submit(std::shared_ptr<Work> &work, bool mayWait, const Run *forRun)
{
    WorkEntry entry{std::move(work), awakeNow()};
    if (const Run *caller = entry.work->isCall() ? CallbackScope::currentRun() : nullptr)
        entry.caller = caller->weak_from_this();
    const Instant lookAt = firstLookAt(entry);

    // The machine has to hear of the one that fills the queue.
    std::unique_lock lock(m_inboxMutex);
    if (m_order.isQuiet && (!forRun || forRun == m_run.get()) && lookAt >= m_sweepAt
        && !isFull(entry.work->isCall(), 1)) {
        const std::shared_ptr<Run> idle = accept(std::move(entry));
        lock.unlock();
        if (idle)
            idle->scope().mailbox()->post(jobFor(idle));
        return {};
    }
    lock.unlock();

    Error refusal = submitInTransaction(entry, mayWait, forRun);
    if (refusal)
        work = std::move(entry.work);
    return refusal;
}

Error WorkQueue::submitInTransaction(WorkEntry &entry, bool mayWait, const Run *forRun)
{
    const std::shared_ptr<WorkHost> host = m_host.lock();
    if (!host)
        return {Kind::Unavailable, u"no Worker of '%1' is running, or on its way"_s.arg(m_name)};
    const std::shared_ptr<RunHost> starter = host->startingHost();

    Transaction transaction(*host);
    entry.since = transaction->now().awake;
    const std::scoped_lock locks(m_listMutex, m_inboxMutex);
    if (Error refusal = refusalOf(*entry.work, mayWait, forRun, starter != nullptr))
        return refusal;

    const bool isCall = entry.work->isCall();
    // An older value of a setting would have the last word, and a host has a limit of its own.
    if (isFull(isCall) && !entry.work->isSetting()
        && entry.work->terms.kind != Work::Kind::FromHost) {
        m_unreported.fellBehind = true;
        oweReport(transaction);
        return {Kind::Unavailable,
                isCall ? u"'%1' has reached the limit of %2 open calls (MaxWaitingCalls)"_s.arg(
                    m_name, QString::number(MaxWaitingCalls))
                       : u"'%1' has reached the limit of %2 posts (MaxWaitingPosts)"_s.arg(
                           m_name, QString::number(MaxWaitingPosts))};
    }

    const Instant lookAt = firstLookAt(entry);
    sweepBy(transaction, lookAt);
    if (const std::shared_ptr<Run> idle = accept(std::move(entry)))
        transaction.afterUnlock().post(idle->scope().mailbox(), jobFor(idle));
    if (!m_order.isQuiet || isFull(isCall))
        oweReport(transaction);
    if (starter && transaction->state() == GroupState::NeverStarted
        && (lookAt < m_timeKeptUntil || m_timeKeptUntil == Instant())) {
        m_timeKeptUntil = lookAt;
        transaction.afterUnlock().later([=, this] { keepTimeOn(starter, lookAt); });
    }
    return {};
}

Error WorkQueue::refusalOf(const Work &work, bool mayWait, const Run *forRun,
                           bool isAboutToStart) const
{
    const auto unavailable = [this](const QString &text) {
        return Error(Kind::Unavailable, text.arg(m_name));
    };
    const CallAvailability availability = m_order.availability;
    if (availability == CallAvailability::Running && m_order.executes
        && (!forRun || forRun == m_run.get())) {
        return {};
    }
    if (!work.passesToNextRun() || !mayWait)
        return unavailable(u"no Worker of '%1' is running"_s);
    // Nobody would time a call out before the start, but a post needs no timer.
    if (availability == CallAvailability::None
        || (availability == CallAvailability::NotStarted && !isAboutToStart && work.isCall())) {
        return unavailable(u"no Worker of '%1' is running, or on its way"_s);
    }
    // The caller's wait could hold up the very restart that it waits for.
    const Run *caller = work.isCall() ? CallbackScope::innermostRun() : nullptr;
    return caller && caller->isEnding() ? callerIsEnding(m_name) : Error();
}

bool WorkQueue::isFull(bool ofCalls, int roomToKeep)
{
    const qint64 limit = (ofCalls ? MaxWaitingCalls : MaxWaitingPosts) - roomToKeep;
    if (m_arrivals[ofCalls] - m_knownDepartures[ofCalls] >= limit)
        m_knownDepartures[ofCalls] = m_list.departures(ofCalls);
    return m_arrivals[ofCalls] - m_knownDepartures[ofCalls] >= limit;
}

std::shared_ptr<Run> WorkQueue::accept(WorkEntry &&entry)
{
    ++m_arrivals[entry.work->isCall()];
    entry.number = quint64(m_arrivals[0] + m_arrivals[1]);
    const bool needsWake = entry.number <= m_executesUpTo && !std::exchange(m_isWoken, true);
    m_inbox.push_back(std::move(entry));
    return needsWake ? m_run : nullptr;
}

void WorkQueue::collect()
{
    for (WorkEntry &entry : m_inbox)
        m_list.add(std::move(entry));
    m_inbox.clear();
}

Closure WorkQueue::jobFor(const std::shared_ptr<Run> &run)
{
    return [runner = WorkRunner(shared_from_this(), run)] { runner.runInTurn(); };
}

// A Supervisor has no timer before it starts, so the engine that will start it times out its calls.
void WorkQueue::keepTimeOn(const std::shared_ptr<RunHost> &starter, Instant due)
{
    Closure ring = [self = shared_from_this(), weakStarter = std::weak_ptr(starter)] {
        const std::shared_ptr<RunHost> starter = weakStarter.lock();
        const bool isOver = !starter || starter->state() == GroupState::Stopped;
        const std::shared_ptr<WorkHost> host = self->host();
        if (!host)
            return;
        Transaction transaction(*host);
        if (transaction->state() != GroupState::NeverStarted)
            return;
        self->m_timeKeptUntil = {};
        if (isOver)
            return self->dropWaiting(transaction);
        self->sweep(transaction);
        const std::lock_guard lock(self->m_inboxMutex);
        transaction.afterUnlock().later(
            [self, starter, due = self->m_timeKeptUntil = self->m_sweepAt] {
                self->keepTimeOn(starter, due);
            });
    };
    Transaction transaction(*starter);
    if (transaction->state() == GroupState::Stopped)
        transaction.afterUnlock().help(std::move(ring));
    else
        starter->alarms(transaction).set(due, std::move(ring));
}

// Executing

// Makes a change to the list, in a transaction if the machine has to hear of it.
template <class Change>
auto WorkQueue::change(const Change &apply)
{
    std::unique_lock lock(m_listMutex);
    if (m_order.isQuiet && !m_wasFull)
        return apply();
    lock.unlock();

    const std::shared_ptr<WorkHost> host = m_host.lock(); // the run keeps it
    Transaction transaction(*host);
    oweReport(transaction);
    const std::lock_guard again(m_listMutex);
    return apply();
}

WorkQueue::Next WorkQueue::next(const Run &run, TimeSlice *slice, bool mayOffer)
{
    const Instant real = realNow();
    std::shared_ptr<Run> toWake;
    Next next = change([&]() -> Next {
        if (m_list.hasCurrent())
            m_list.finishCurrent(real - m_pauses->length());
        if (m_run.get() != &run)
            return {};
        if (!m_list.hasWaitingUpTo(m_executesUpTo)) {
            std::unique_lock lock(m_inboxMutex);
            m_batch.swap(m_inbox);
            m_isWoken = !m_batch.empty() && m_batch.front().number <= m_executesUpTo;
            lock.unlock();
            for (WorkEntry &entry : m_batch)
                m_list.add(std::move(entry));
            m_batch.clear();
            if (m_batch.capacity() > MostEntriesKept)
                m_batch.shrink_to_fit();
            if (!m_list.hasWaitingUpTo(m_executesUpTo))
                return {};
        }
        const bool isForChild = m_list.isNextForChild();
        if (isForChild && !(mayOffer && m_list.hasRoomForOffer()))
            return {};
        if (slice && real >= slice->end()) {
            slice->giveWay();
            toWake = m_run;
            return {};
        }
        if (isForChild) {
            const auto [entry, ticket] = m_list.offerNext();
            return {entry.work, entry.callback(), ticket};
        }
        const WorkEntry &entry = m_list.beginNext();
        return {entry.work, entry.callback()};
    });
    if (toWake)
        toWake->scope().mailbox()->post(jobFor(toWake));
    return next;
}

WorkList::Suspended WorkQueue::suspendCurrent()
{
    std::unique_lock lock(m_listMutex);
    const WorkList::Suspended entry = m_list.suspendCurrent();
    if (entry->work->terms.kind != Work::Kind::Spawn)
        return entry;

    // No sweep has looked at it while it waited among the posts.
    const Instant deadline = entry->deadline({});
    lock.unlock();
    Transaction transaction(*m_host.lock());
    const std::lock_guard inbox(m_inboxMutex);
    sweepBy(transaction, deadline);
    return entry;
}

std::optional<WorkList::Suspended> WorkQueue::addSuspended(std::shared_ptr<Work> work)
{
    const std::shared_ptr<WorkHost> host = m_host.lock();
    Transaction transaction(*host);
    const std::scoped_lock locks(m_listMutex, m_inboxMutex);
    oweReport(transaction);
    if (isFull(false)) {
        m_unreported.fellBehind = true;
        return std::nullopt;
    }
    ++m_arrivals[false];
    WorkEntry entry{std::move(work), transaction->now().awake};
    sweepBy(transaction, entry.deadline({}));
    return m_list.addSuspended(std::move(entry));
}

void WorkQueue::finish(WorkList::Suspended work, bool isCutShort)
{
    const Instant now = awakeNow();
    change([&] {
        m_list.finish(work, now);
        m_unreported.cutShort += int(isCutShort);
    });
}

void WorkQueue::offerThrough(std::shared_ptr<Detail::TicketGate> gate)
{
    const std::lock_guard lock(m_listMutex);
    m_list.offerThrough(std::move(gate));
}

void WorkQueue::recallOffers()
{
    change([this] { m_list.recallOffers(); });
}

bool WorkQueue::isOfferOpen(Detail::WorkTicket ticket)
{
    const std::lock_guard lock(m_listMutex);
    return m_list.isOfferOpen(ticket);
}

std::shared_ptr<Work> WorkQueue::begunOffer(Detail::WorkTicket ticket)
{
    return change([&] { return m_list.begunOffer(ticket); });
}

std::shared_ptr<Work> WorkQueue::finishOffer(Detail::WorkTicket ticket, bool isCutShort)
{
    const Instant now = awakeNow();
    return change([&] {
        std::shared_ptr<Work> work = m_list.finishOffer(ticket, now);
        m_unreported.cutShort += int(isCutShort && work && !work->isCancelled());
        return work;
    });
}

WorkList::Works WorkQueue::endOffers()
{
    const Instant now = awakeNow();
    return change([&] {
        WorkList::Works begun = m_list.endOffers(now);
        m_unreported.cutShort += std::ranges::count(begun, false, &Work::isSetting);
        return begun;
    });
}

// Following the machine

void WorkQueue::join(Transaction &transaction, ServiceId id)
{
    m_id = id;
    follow(transaction, {}, nullptr);
}

void WorkQueue::follow(Transaction &transaction, const WorkOrder &order, std::shared_ptr<Run> run)
{
    const std::scoped_lock locks(m_listMutex, m_inboxMutex);
    collect();
    const WorkOrder before = std::exchange(m_order, order);
    m_run = order.executes ? std::move(run) : nullptr;
    if (!order.executes)
        m_executesUpTo = 0;
    else if (order.availability != CallAvailability::Coming)
        m_executesUpTo = All;
    else if (!before.executes || m_executesUpTo == All)
        m_executesUpTo = quint64(m_arrivals[0] + m_arrivals[1]);

    wakeRun(transaction);
    if (order.availability == CallAvailability::None && !order.executes)
        giveUp(transaction, m_list.takeWaiting([](const Work &work) { return work.isSetting(); }),
               {Kind::Unavailable, {}});
    if (before.executes && !order.executes) {
        WorkList::Works dropped =
            m_list.takeWaiting([](const Work &work) { return !work.passesToNextRun(); });
        m_unreported.dropped += qsizetype(dropped.size());
        giveUp(transaction, std::move(dropped),
               {Kind::Unavailable, u"the run of '%1' ended while the call waited"_s.arg(m_name)});
    }
    oweReport(transaction);
}

void WorkQueue::wakeRun(Transaction &transaction)
{
    m_isWoken = m_list.hasWaitingUpTo(m_executesUpTo);
    if (m_isWoken)
        transaction.afterUnlock().post(m_run->scope().mailbox(), jobFor(m_run));
}

// Not logged here, because the machine tells how many were dropped.
void WorkQueue::dropWaiting(Transaction &transaction)
{
    const std::scoped_lock locks(m_listMutex, m_inboxMutex);
    collect();
    if (m_id == 0 && transaction->isShuttingDown()) { // a child that has yet to join
        WorkReport left;
        m_list.fill(left, 0);
        if (left.waiting > 0)
            transaction->addUnfinished({m_name, false, neverRan(left.waiting)});
    }
    const bool isKnown = m_id != 0 && transaction->state() != GroupState::NeverStarted;
    giveUp(transaction, m_list.takeWaiting([](const Work &) { return true; }),
           {Kind::Unavailable,
            u"'%1' ended while the call waited, and will not run again"_s.arg(m_name)},
           !isKnown);
    oweReport(transaction);
}

void WorkQueue::close(Transaction &transaction)
{
    follow(transaction, {CallAvailability::None}, nullptr);
    dropWaiting(transaction);
    m_id = 0;

    const std::scoped_lock locks(m_listMutex, m_inboxMutex);
    giveUp(transaction, m_list.begun(),
           {Kind::Cancelled,
            u"the call to '%1' began but was abandoned; its result is unknown"_s.arg(m_name)});
    m_host.lock()
        ->workTable(transaction)
        .moveSweep(shared_from_this(), std::exchange(m_sweepAt, Never), Never);
}

void WorkQueue::sweep(Transaction &transaction)
{
    const Instant now = transaction->now().awake;
    const std::scoped_lock locks(m_listMutex, m_inboxMutex);
    collect();
    if (!m_order.isQuiet && m_list.hasOffers())
        oweReport(transaction);
    WorkList::Swept swept = m_list.sweep(now, m_executesUpTo);
    if (swept.hasRecalled)
        wakeRun(transaction);

    const Instant due =
        std::min(m_list.nextDeadline(), m_list.hasWaitingCalls() ? now + SweepInterval : Never);
    m_host.lock()
        ->workTable(transaction)
        .moveSweep(shared_from_this(), std::exchange(m_sweepAt, Never), Never);
    sweepBy(transaction, std::max(due, now + ShortestSweepInterval));

    const auto lost = std::ssize(swept.expired) + std::ssize(swept.ofEndingCallers);
    if (lost == 0 && swept.overdue.empty() && swept.cancelled.empty())
        return;
    m_unreported.expired += lost;
    m_unreported.fellBehind |= !swept.expired.empty() || !swept.overdue.empty();
    oweReport(transaction);
    giveUp(transaction, std::move(swept.expired),
           {Kind::Unavailable, u"the call to '%1' expired while it waited"_s.arg(m_name)}, true);
    giveUp(transaction, std::move(swept.ofEndingCallers), callerIsEnding(m_name), true);
    giveUp(transaction, std::move(swept.cancelled), WorkRunner::cancelledWhileWaiting());
    giveUp(transaction, std::move(swept.overdue),
           {Kind::Timeout,
            u"the call to '%1' began but ran out of time; its result is unknown"_s.arg(m_name)});
}

void WorkQueue::sweepBy(Transaction &transaction, Instant due)
{
    if (due < m_sweepAt) {
        m_host.lock()
            ->workTable(transaction)
            .moveSweep(shared_from_this(), std::exchange(m_sweepAt, due), due);
    }
}

// Each call gets a job of its own, because its continuation may block.
void WorkQueue::giveUp(Transaction &transaction, WorkList::Works works, const Error &why,
                       bool isLogged)
{
    if (works.empty())
        return;
    const auto underWay = m_host.lock()->workTable(transaction).answerUnderWay();
    const auto answer = [&](WorkList::Works some) {
        transaction.afterUnlock().answer(
            [self = shared_from_this(), underWay, some = std::move(some), why, isLogged] {
                for (const std::shared_ptr<Work> &work : some) {
                    if (isLogged)
                        self->m_refusalLog.note(why);
                    Work::answer(work, why);
                }
            });
    };
    for (std::shared_ptr<Work> &work : works) {
        if (work->isCall())
            answer({std::move(work)});
    }
    std::erase(works, nullptr);
    if (!works.empty())
        answer(std::move(works));
}

void WorkQueue::oweReport(Transaction &transaction)
{
    if (!std::exchange(m_owesReport, true))
        m_host.lock()->workTable(transaction).oweReport(shared_from_this());
}

void WorkQueue::report(Transaction &transaction)
{
    m_owesReport = false;
    WorkReport report;
    {
        const std::scoped_lock locks(m_listMutex, m_inboxMutex);
        collect();
        report = std::exchange(m_unreported, {});
        m_list.followOffers();
        m_list.fill(report, m_executesUpTo);
        if (!m_order.isQuiet && m_list.hasOffers())
            sweepBy(transaction, transaction->now().awake + OfferLookInterval);
        m_wasFull = report.isFull = isFull(true) || isFull(false);
    }
    transaction->workChanged(m_id, report);
}

void WorkQueue::receiverIsBehind()
{
    if (const std::shared_ptr<WorkHost> host = m_host.lock()) {
        const Transaction transaction(*host);
        transaction->receiverIsBehind(m_id);
    }
}

} // namespace Steward::Private
