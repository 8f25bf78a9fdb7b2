#include "runtime/callback.h"
#include "runtime/log.h"
#include "runtime/run.h"

#include <Steward/context.h>

using namespace Qt::StringLiterals;

namespace Steward {

using namespace Private;

namespace {

std::stop_token raisedToken()
{
    const std::stop_source source;
    source.request_stop();
    return source.get_token();
}

} // namespace

Context::Context() = default;

Context::Context(std::shared_ptr<Run> run) : m_run(std::move(run)) { }

QString Context::name() const
{
    return m_run ? m_run->name() : QString();
}

QObject *Context::scope() const
{
    return m_run ? m_run->scope() : nullptr;
}

bool Context::isCancelled() const
{
    return cancelReason() != CancelReason::NotCancelled;
}

Context::CancelReason Context::cancelReason() const
{
    return m_run ? m_run->cancelReason() : CancelReason::Shutdown;
}

std::stop_token Context::stopToken() const
{
    return m_run ? m_run->stopToken() : raisedToken();
}

std::stop_token Context::drainToken() const
{
    return m_run ? m_run->drainToken() : raisedToken();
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

void Context::callGuarded(const std::function<void()> &function) const
{
    // A copy, as the slot may delete the object that holds this context.
    if (const std::shared_ptr<Run> run = m_run) {
        run->callGuarded(u"a guarded slot", function);
        return;
    }
    const Error thrown = callCatching(u"a guarded slot", {}, [&] {
        function();
        return Error();
    });
    if (thrown)
        qCWarning(lcService) << "With no run to fail:" << thrown.message();
}

} // namespace Steward
