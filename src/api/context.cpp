#include "runtime/events/log.h"
#include "runtime/run/callbackscope.h"
#include "runtime/run/rundriver.h"
#include "runtime/threads/futures.h"
#include "runtime/threads/realtime.h"
#include "runtime/work/workqueue.h"

#include <Steward/context.h>

using namespace Qt::StringLiterals;

namespace Steward {

using namespace Private;

namespace {

std::stop_token raisedToken()
{
    std::stop_source source;
    source.request_stop();
    return source.get_token();
}

class PostedFunction final : public Detail::Work
{
public:
    PostedFunction(const Run &run, Closure function)
        : Work({Kind::PostToRun, {}, Detail::SourceLocation::unknown()}),
          m_inHost(run.supervisor() ? run.supervisor()->holdForOwnWork({}) : nullptr),
          m_function(std::move(function))
    {
    }

    Rest invoke(QObject *) override
    {
        m_function();
        return {};
    }

    void release() override { m_function = nullptr; }

private:
    void send(const std::shared_ptr<Work> &, const Error &) override { }

    const std::shared_ptr<void> m_inHost;
    Closure m_function;
};

} // namespace

Context::Context() = default;

Context::Context(std::shared_ptr<Run> run) : m_run(std::move(run)) { }

Context Context::current()
{
    Run *run = CallbackScope::innermostRun();
    return run ? run->context() : Context();
}

QString Context::name() const
{
    return m_run ? m_run->name() : QString();
}

QObject *Context::scope() const
{
    return m_run && m_run->scope().isOnThread() ? m_run->scope().object() : nullptr;
}

bool Context::isRunning() const
{
    return m_run && m_run->isRunning();
}

bool Context::isAbandoned() const
{
    return m_run && m_run->isAbandoned();
}

bool Context::isCancelled() const
{
    return cancelReason() != CancelReason::NotCancelled;
}

Context::CancelReason Context::cancelReason() const
{
    return m_run ? m_run->cancellation().reason() : CancelReason::Shutdown;
}

std::stop_token Context::stopToken() const
{
    return m_run ? m_run->cancellation().stopToken().get() : raisedToken();
}

std::stop_token Context::drainToken() const
{
    return m_run ? m_run->cancellation().drainToken().get() : raisedToken();
}

QDeadlineTimer Context::stopDeadline() const
{
    return m_run ? toDeadline(m_run->deadline(&ServiceMachine::endBy)) : QDeadlineTimer();
}

QDeadlineTimer Context::finalDeadline() const
{
    return m_run ? toDeadline(m_run->deadline(&ServiceMachine::finalDeadline)) : QDeadlineTimer();
}

bool Context::sleep(Duration duration) const
{
    return m_run && m_run->sleep(duration);
}

Error Context::waitFor(const QString &earlierService) const
{
    if (!m_run)
        return {Error::Kind::Cancelled, u"this context belongs to no run"_s};
    return m_run->waitFor(earlierService);
}

void Context::fail(const Error &error) const
{
    if (!m_run)
        return;
    if (error)
        m_run->fail(error);
    else
        qCWarning(lcService) << name() << "called fail() with success, which does nothing";
}

void Context::complete() const
{
    if (m_run && m_run->supervisor())
        m_run->supervisor()->complete();
    else if (m_run)
        m_run->report(&ServiceMachine::completed);
}

void Context::startedWhen(QFuture<Error> future) const
{
    if (m_run)
        m_run->finishLater(Step::Start, future);
}

void Context::startedWhen(QFuture<void> future) const
{
    if (m_run)
        m_run->finishLater(Step::Start, future);
}

void Context::stoppedWhen(QFuture<Error> future) const
{
    if (m_run)
        m_run->finishLater(Step::Stop, future);
}

void Context::stoppedWhen(QFuture<void> future) const
{
    if (m_run)
        m_run->finishLater(Step::Stop, future);
}

void Context::every(Duration interval, std::function<void()> function,
                    Detail::SourceLocation place) const
{
    if (!m_run)
        return;
    if (m_run->hasRunCallback())
        m_run->failByMisuse(u"every() needs the event loop that run blocks; use sleep() in run"_s);
    else if (interval <= Duration::zero() || !function)
        m_run->failByMisuse(u"every() needs a positive interval and a function"_s);
    else
        m_run->addRepeat({interval, std::move(function), place});
}

QFuture<void> Context::delay(Duration duration) const
{
    auto promise = startedPromise<void>();
    QFuture<void> future = promise->future();
    if (m_run)
        m_run->addTimer(duration, RunTimers::Delay{std::move(promise)});
    return future;
}

QFuture<void> Context::until(const QDateTime &time) const
{
    auto promise = startedPromise<void>();
    QFuture<void> future = promise->future();
    if (m_run && time.isValid())
        m_run->addTimer({std::move(promise), time.toUTC()});
    else if (m_run)
        m_run->failByMisuse(u"until() needs a valid QDateTime"_s);
    return future;
}

QDateTime Context::currentDateTime() const
{
    return m_run ? m_run->host().schedule().wallTime().toLocalTime() : QDateTime::currentDateTime();
}

bool Context::post(std::function<void()> function) const
{
    WorkQueue *queue = isRunning() && !m_run->hasRunCallback() ? m_run->workQueue() : nullptr;
    if (!queue)
        return false;
    std::shared_ptr<Detail::Work> work =
        std::make_shared<PostedFunction>(*m_run, std::move(function));
    return !queue->submit(work, false, m_run.get());
}

Context::Alarm Context::setAlarm(QDeadlineTimer deadline, std::function<void()> ring) const
{
    return m_run ? m_run->setAlarm(toInstant(deadline), std::move(ring)) : nullptr;
}

void Context::refreshHealth() const
{
    if (m_run && m_run->supervisor())
        m_run->supervisor()->refreshHealth();
    else if (m_run)
        m_run->report(&ServiceMachine::pollExtra);
}

void Context::reportProgress(const QString &text, double fraction) const
{
    if (m_run && m_run->supervisor())
        m_run->supervisor()->reportProgress(text, fraction);
    else if (m_run)
        m_run->report(&ServiceMachine::progressed, text, fraction);
}

void Context::warn(const QString &what, const Error &error) const
{
    if (m_run)
        m_run->warn(what, error);
}

QObject *Context::storeAs(const std::type_info &type, std::unique_ptr<QObject> object) const
{
    return scope() && object ? m_run->scope().store(type, std::move(object)) : nullptr;
}

QObject *Context::storedAs(const std::type_info &type) const
{
    return m_run && m_run->scope().isOnThread() ? m_run->scope().stored(type) : nullptr;
}

void Context::callGuarded(const std::function<void()> &function, Detail::SourceLocation place) const
{
    // A copy, as the slot may delete the object that holds this context.
    if (const std::shared_ptr<Run> run = m_run) {
        if (!run->scope().isClosing())
            run->callGuarded({u"a guarded slot of", place}, function);
        return;
    }
    const Error thrown = callCatching({u"a guarded slot of"}, {}, [&] {
        function();
        return Error();
    });
    if (thrown)
        qCWarning(lcService) << "With no run to fail:" << Detail::shortened(thrown.message());
}

} // namespace Steward
