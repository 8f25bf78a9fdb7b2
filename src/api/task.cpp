#include "runtime/run/callbackscope.h"
#include "runtime/run/rundriver.h"
#include "runtime/threads/futures.h"

#include <Steward/task.h>

using namespace Qt::StringLiterals;

namespace Steward::Detail {

using namespace Private;

namespace {

using Finish = std::function<void(const Error &)>;

// The root of every task. It turns whatever ends the task into an Error.
Task<> supervised(Task<Error> task, const char16_t *what, SourceLocation place, Finish finish)
{
    Error error;
    try {
        error = co_await std::move(task);
    } catch (const FutureCancelled &cancelled) {
        error = Error(place.describe(what, Context::current().name()), cancelled);
    } catch (...) {
        error = Error::fromCurrentException(place.describe(what, Context::current().name()));
    }
    finish(error);
}

void launchStep(Run &run, Step step, Task<Error> task, SourceLocation place)
{
    const auto promise = startedPromise<Error>();
    if (!run.finishLater(step, promise->future()))
        return;
    const auto finish = [promise](const Error &error) {
        promise->addResult(error);
        promise->finish();
    };
    run.beginTask(supervised(
        std::move(task), step == Step::Start ? u"the start of" : u"the stop of", place, finish));
}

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

void launch(const Context &context, TaskRole role, Task<Error> task, SourceLocation place)
{
    const std::shared_ptr<Run> run = Run::behind(context);
    if (!run)
        return;
    if (role != TaskRole::Spawned) {
        launchStep(*run, role == TaskRole::Start ? Step::Start : Step::Stop, std::move(task),
                   place);
    } else if (run->hasRunCallback()) {
        run->failByMisuse(u"spawn() needs the event loop that run blocks; leave run unset"_s);
    } else {
        run->beginTask(supervised(std::move(task), u"a task of", place, [](const Error &error) {
            if (error)
                Context::current().fail(error);
        }));
    }
}

void launchCall(const Context &context, Task<Error> task, SourceLocation place, Finish finish)
{
    Run &run = *Run::behind(context);
    Finish finishAndClose = [finish = std::move(finish),
                             open = run.openCallTask()](const Error &error) { finish(error); };
    run.beginTask(supervised(std::move(task), u"a call to", place, std::move(finishAndClose)));
}

void dropTasks(const Context &context)
{
    if (const std::shared_ptr<Run> run = Run::behind(context))
        run->dropTasks();
}

} // namespace Steward::Detail
