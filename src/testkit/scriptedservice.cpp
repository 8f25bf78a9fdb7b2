#include <Steward/test/scriptedservice.h>

#include <condition_variable>
#include <mutex>
#include <set>

namespace Steward::Test {

using Step = ScriptedService::Step;

// Shared with the callbacks, which may outlive the ScriptedService.
class ScriptedServicePrivate
{
public:
    Error start(const Context &startedContext)
    {
        std::unique_lock lock(mutex);
        ++starts;
        context = startedContext;
        hangIfTold(lock, Step::Start);
        if (startsToFail == 0)
            return {};
        startsToFail -= int(startsToFail > 0);
        return startError;
    }

    Error stop()
    {
        std::unique_lock lock(mutex);
        ++stops;
        hangIfTold(lock, Step::Stop);
        return stopResult;
    }

    CheckResult probe()
    {
        std::unique_lock lock(mutex);
        hangIfTold(lock, Step::Status);
        return status;
    }

    Context currentRun()
    {
        const std::lock_guard lock(mutex);
        return context;
    }

    std::mutex mutex; // guards everything below
    std::condition_variable released;
    Context context;
    Error startError;
    Error stopResult;
    CheckResult status;
    std::set<Step> hangs;
    int startsToFail = 0;
    int hanging = 0;
    int starts = 0;
    int stops = 0;

private:
    void hangIfTold(std::unique_lock<std::mutex> &lock, Step step)
    {
        ++hanging;
        released.wait(lock, [&] { return !hangs.contains(step); });
        --hanging;
    }
};

ScriptedService::ScriptedService() : d(std::make_shared<ScriptedServicePrivate>()) { }

ScriptedService::~ScriptedService()
{
    release();
}

Service ScriptedService::service(const QString &name) const
{
    return {.name = name,
            .start = [d = d](const Context &context) { return d->start(context); },
            .stop = [d = d](QDeadlineTimer) { return d->stop(); },
            .status = [d = d] { return d->probe(); }};
}

void ScriptedService::failStarts(int count, const Error &error)
{
    const std::lock_guard lock(d->mutex);
    d->startsToFail = count;
    d->startError = error;
}

bool ScriptedService::fail(const Error &error)
{
    const Context run = d->currentRun();
    if (!run.isRunning())
        return false;
    run.fail(error);
    return true;
}

void ScriptedService::setStopResult(const Error &error)
{
    const std::lock_guard lock(d->mutex);
    d->stopResult = error;
}

void ScriptedService::setStatus(const CheckResult &status)
{
    {
        const std::lock_guard lock(d->mutex);
        d->status = status;
    }
    d->currentRun().refreshHealth();
}

void ScriptedService::reportProgress(const QString &text, double fraction)
{
    d->currentRun().reportProgress(text, fraction);
}

void ScriptedService::hang(Step step)
{
    const std::lock_guard lock(d->mutex);
    d->hangs.insert(step);
}

void ScriptedService::release()
{
    const std::lock_guard lock(d->mutex);
    d->hangs.clear();
    d->released.notify_all();
}

bool ScriptedService::isHanging() const
{
    const std::lock_guard lock(d->mutex);
    return d->hanging > 0;
}

int ScriptedService::startCount() const
{
    const std::lock_guard lock(d->mutex);
    return d->starts;
}

int ScriptedService::stopCount() const
{
    const std::lock_guard lock(d->mutex);
    return d->stops;
}

} // namespace Steward::Test
