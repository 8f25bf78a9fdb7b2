#include "runtime/run/callbackscope.h"
#include "runtime/run/rundriver.h"
#include "runtime/threads/futures.h"
#include "runtime/work/workqueue.h"
#include "runtime/work/workrunner.h"

#include <Steward/task.h>

using namespace Qt::StringLiterals;

namespace Steward::Detail {

using namespace Private;

namespace {

using Finish = std::function<void(const Error &)>;

QStringView describeRole(TaskRole role)
{
    return role == TaskRole::Spawned ? u"a task of"
           : role == TaskRole::Start ? u"the start of"
                                     : u"the stop of";
}

// The root of every task that is no work. It turns whatever ends the task into an Error.
Task<> supervised(Task<Error> task, TaskRole role, SourceLocation place, Finish finish)
{
    const QStringView what = describeRole(role);
    Error error;
    try {
        error = co_await std::move(task);
    } catch (const TaskEnded &ended) {
        // A task may end with its object, but a start or a stop owes a result.
        if (role != TaskRole::Spawned)
            error = Error(place.describe(what, Context::current().name()), ended);
    } catch (const FutureCancelled &cancelled) {
        error = Error(place.describe(what, Context::current().name()), cancelled);
    } catch (...) {
        error = Error::fromCurrentException(place.describe(what, Context::current().name()));
    }
    finish(error);
}

void launchStep(Run &run, TaskRole role, Task<Error> task, SourceLocation place)
{
    const auto promise = startedPromise<Error>();
    if (!run.finishLater(role == TaskRole::Start ? Step::Start : Step::Stop, promise->future()))
        return;
    const auto finish = [promise](const Error &error) {
        promise->addResult(error);
        promise->finish();
    };
    run.beginTask(supervised(std::move(task), role, place, finish), {describeRole(role), place});
}

bool maySpawn(Run &run)
{
    if (run.hasRunCallback())
        run.failByMisuse(u"spawn() needs the event loop that run blocks; leave run unset"_s);
    return !run.hasRunCallback();
}

class SpawnedWork final : public Work
{
public:
    SpawnedWork(const Run &run, Task<Error> task, Duration timeLimit, SourceLocation place)
        : Work({Kind::Spawn, timeLimit, place}),
          m_inHost(run.supervisor() ? run.supervisor()->holdForOwnWork(timeLimit) : nullptr),
          m_task(std::make_shared<Task<Error>>(std::move(task)))
    {
    }

    Rest invoke(QObject *) override { return std::move(m_task); }

private:
    void send(const std::shared_ptr<Work> &, const Error &) override { }

    const std::shared_ptr<void> m_inHost;
    std::shared_ptr<Task<Error>> m_task;
};

} // namespace

bool isOver(const QFuture<void> &future)
{
    return AsyncStep::isOver(future);
}

void throwUnlessFulfilled(QFuture<void> future, bool needsResult)
{
    if (future.isFinished())
        future.waitForFinished(); // throws what it holds
    if (future.isCanceled())
        throw FutureCancelled(u"an awaited future was cancelled"_s);
    if (needsResult && future.resultCount() == 0)
        throw FutureCancelled(u"an awaited future gave no result"_s);
}

void throwMisuse(QStringView what)
{
    throw Error(Error::Kind::InvalidState, what.toString());
}

void throwTaskEnded()
{
    throw TaskEnded(u"an awaited task has ended with its object"_s);
}

Error timeoutAfter(Duration limit)
{
    return {Error::Kind::Timeout, u"timed out after %1 ms"_s.arg(limit.count())};
}

void launch(const Context &context, TaskRole role, Task<Error> task, SourceLocation place)
{
    const std::shared_ptr<Run> run = Run::behind(context);
    if (!run)
        return;
    if (role != TaskRole::Spawned) {
        launchStep(*run, role, std::move(task), place);
    } else if (maySpawn(*run)) {
        const auto finish = [turn = run->continueTurn(place)](const Error &error) {
            Run &current = *CallbackScope::innermostRun();
            if (error)
                current.fail(error);
            if (turn)
                current.endTurn(*turn, error && !error.is(Error::Kind::Cancelled));
        };
        run->beginTask(supervised(std::move(task), role, place, finish),
                       {describeRole(role), place});
    }
}

void launchWork(const Context &context, Task<Error> task, Duration timeLimit, SourceLocation place)
{
    const std::shared_ptr<Run> run = Run::behind(context);
    if (!run || !maySpawn(*run))
        return;
    if (timeLimit <= Duration::zero())
        return run->failByMisuse(u"spawn() needs a positive time limit"_s);

    std::shared_ptr<Work> work =
        std::make_shared<SpawnedWork>(*run, std::move(task), timeLimit, place);
    WorkQueue *queue = run->mayResumeTasks() ? run->workQueue() : nullptr;
    Error refusal(Error::Kind::Unavailable, u"its run has ended"_s);
    if (queue && run->scope().isOnThread())
        return WorkRunner(queue->shared_from_this(), run).spawn(work);
    if (!queue || (refusal = queue->submit(work, false, run.get())))
        run->warn(u"dropped a task"_s, refusal);
}

} // namespace Steward::Detail
