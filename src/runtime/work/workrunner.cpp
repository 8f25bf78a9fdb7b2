#include "runtime/work/workrunner.h"

#include "runtime/run/callbackscope.h"
#include "runtime/work/workqueue.h"

#include <Steward/detail/errors.h>

using namespace Qt::StringLiterals;

namespace Steward::Private {

using Detail::Work;
using Kind = Error::Kind;

namespace {

// In a catch block. The run fails first, so that the caller finds it failed.
void failByException(const std::shared_ptr<Work> &work, const Callback &callback, Run &run)
{
    const Error thrown = errorOfCaught(callback, run.name());
    run.fail(thrown);
    Work::answer(work, Detail::asHavingRun(thrown));
}

// What the function has returned, as one kind of thing. This frame keeps the function's captures
// for as long as anything may use them. Gives Cancelled for a future that has no result.
Task<Error> restOf(std::shared_ptr<Work> work, Work::Rest rest)
{
    const auto release = qScopeGuard([&] { work->release(); });
    if (const auto *task = std::get_if<std::shared_ptr<Task<Error>>>(&rest))
        co_return co_await std::move(**task);
    try {
        co_await std::get<QFuture<void>>(rest);
        if (work->collect())
            co_return Error();
    } catch (const Detail::FutureCancelled &) {
        // That is an answer, and no failure of the run.
    }
    co_return Error(Kind::Cancelled, {});
}

} // namespace

// Work that is suspended. However its task ends, the caller and the queue are told.
class WorkRunner::Begun
{
public:
    Begun(WorkRunner runner, std::shared_ptr<Work> work, WorkList::Suspended place)
        : m_runner(std::move(runner)),
          m_work(std::move(work)),
          m_place(place)
    {
    }

    ~Begun()
    {
        if (m_outcome != Outcome::Finished) {
            Work::answer(m_work, {Kind::Cancelled, u"the call to '%1' began but was cancelled; its "
                                                   u"result is unknown"_s.arg(run().name())});
        }
        m_runner.m_queue->finish(m_place, m_outcome == Outcome::CutShort);
    }

    Q_DISABLE_COPY_MOVE(Begun)

    Run &run() const { return *m_runner.m_run; }
    const std::shared_ptr<Work> &work() const { return m_work; }
    Callback callback() const { return m_place->callback(); }
    void finish()
    {
        m_outcome = Outcome::Finished;
        Work::answer(m_work, {});
    }
    void endWithoutResult() { m_outcome = Outcome::HasNoResult; }

private:
    enum class Outcome { CutShort, HasNoResult, Finished };

    const WorkRunner m_runner;
    const std::shared_ptr<Work> m_work;
    const WorkList::Suspended m_place;
    Outcome m_outcome = Outcome::CutShort;
};

WorkRunner::WorkRunner(std::shared_ptr<WorkQueue> queue, std::shared_ptr<Run> run)
    : m_queue(std::move(queue)),
      m_run(std::move(run))
{
}

Error WorkRunner::cancelledWhileWaiting()
{
    return {Kind::Unavailable, u"the call was cancelled"_s};
}

void WorkRunner::runInTurn() const
{
    RunScope &scope = m_run->scope();
    if (scope.isClosing())
        return;
    if (scope.isFree())
        runSlice();
    else
        scope.inTurn([runner = *this] { runner.runSlice(); });
}

void WorkRunner::runSlice() const
{
    m_run->host().schedule().hold(); // so that a manual clock does not take the engine for idle
    TimeSlice slice(m_queue->pause());
    // Each is let go only after the next is taken, as its destructor is users' code.
    std::shared_ptr<Work> work;
    RunScope &scope = m_run->scope();
    for (;;) {
        const bool mayOffer = scope.remote() && scope.remote()->hasRoomForWork();
        WorkQueue::Next next = m_queue->next(*m_run, work ? &slice : nullptr, mayOffer);
        if (!next.work)
            return;
        work = std::move(next.work);
        if (next.ticket)
            offer(*next.ticket, *work, next.callback.allowedUntil);
        else
            begin(work, next.callback);
        scope.mailbox()->runUrgent();
    }
}

void WorkRunner::offer(Detail::WorkTicket ticket, Work &work, Instant allowedUntil) const
{
    if (allowedUntil != Instant())
        allowedUntil = after(allowedUntil,
                             std::chrono::floor<Duration>(m_run->host().knownPauses()->length()));
    m_run->scope().remote()->offer(ticket, work, allowedUntil);
}

void WorkRunner::begin(const std::shared_ptr<Work> &work, const Callback &callback) const
{
    const CallbackScope inside(*m_run, callback);
    QObject *worker = m_run->scope().worker();
    if (work->isCancelled())
        return Work::answer(work, cancelledWhileWaiting());
    if (!work->needsWorker() && m_run->supervisor() && !m_run->supervisor()->admitOwnWork())
        return;
    if (!worker && work->needsWorker()) {
        const Error why(Kind::Unavailable, u"no Worker is running: it was deleted"_s);
        m_run->warn(u"missed a call"_s, why);
        return Work::answer(work, why);
    }

    try {
        Work::Rest rest = work->invoke(worker);
        if (!std::holds_alternative<std::monostate>(rest))
            return await(work, std::move(rest), m_queue->suspendCurrent());
        Work::answer(work, {});
    } catch (...) {
        failByException(work, callback, *m_run);
    }
    work->release();
}

void WorkRunner::spawn(const std::shared_ptr<Work> &work) const
{
    if (const std::optional<WorkList::Suspended> place = m_queue->addSuspended(work)) {
        await(work, work->invoke(nullptr), *place);
    } else {
        m_run->warn(u"dropped a task"_s,
                    {Kind::Unavailable, u"it has reached the limit MaxWaitingPosts"_s});
    }
}

void WorkRunner::await(const std::shared_ptr<Work> &work, Work::Rest rest,
                       WorkList::Suspended place) const
{
    // An abandoned run begins no task, and so would not hear of the job.
    const auto *future = std::get_if<QFuture<void>>(&rest);
    if (future && !m_run->mayResumeTasks() && RootTask::isExecutingJob(*future))
        m_run->keepFor(*future, work);
    const Callback callback = place->callback();
    m_run->beginTask(
        finishLater(restOf(work, std::move(rest)), std::make_shared<Begun>(*this, work, place)),
        callback);
}

Task<> WorkRunner::finishLater(Task<Error> rest, std::shared_ptr<Begun> begun)
{
    const std::shared_ptr<Work> &work = begun->work();
    try {
        Error error;
        if (std::optional<QFuture<void>> future = work->callersFuture()) {
            Detail::LimitedTask<Error> limited{
                std::move(rest), {Detail::Limit::Kind::FutureIsCancelled, {}, std::move(future)}};
            error = co_await limited;
        } else {
            error = co_await std::move(rest);
        }
        if (error && work->terms.kind == Work::Kind::Spawn)
            begun->run().fail(error);
        if (!error) {
            begun->finish();
            co_return;
        }
        if (work->terms.kind == Work::Kind::Post)
            begun->run().warn(u"could not carry out a post"_s,
                              Error(u"its future was cancelled"_s));
    } catch (const Detail::TaskEnded &) {
        if (!work->isCancelled())
            co_return; // with its object, and so it is cut short
    } catch (const Detail::FutureCancelled &cancelled) {
        begun->run().fail(Error(begun->callback().describe(begun->run().name()), cancelled));
    } catch (...) {
        failByException(work, begun->callback(), begun->run());
    }
    begun->endWithoutResult();
}

} // namespace Steward::Private
