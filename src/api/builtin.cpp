#include "api/builtin.h"

#include "runtime/engine/servicekind_p.h"
#include "runtime/work/callroute.h"

namespace Steward::Detail {

using Private::Run;

ServiceKind takingCalls(ServiceKind kind, std::shared_ptr<CallRoute> route)
{
    kind.d = std::make_shared<ServiceKindPrivate>(ServiceKindPrivate{.route = std::move(route)});
    return kind;
}

ServiceKind stoppingAtOnceOnFailure(ServiceKind kind)
{
    kind.d = std::make_shared<ServiceKindPrivate>(ServiceKindPrivate{.stopsAtOnceOnFailure = true});
    return kind;
}

Error claimRoute(const Context &context, CallRoute &route)
{
    const std::shared_ptr<Run> &run = Run::behind(context);
    return run ? route.claim(run) : Error();
}

void setWorker(const Context &context, QObject *worker)
{
    if (const std::shared_ptr<Run> &run = Run::behind(context))
        run->scope().setWorker(worker);
}

QObject *workerOf(const Context &context)
{
    const std::shared_ptr<Run> &run = Run::behind(context);
    return run && run->scope().isOnThread() ? run->scope().worker() : nullptr;
}

void dropTasks(const Context &context)
{
    if (const std::shared_ptr<Run> run = Run::behind(context))
        run->dropTasks();
}

bool postQuietly(const Context &context, std::function<void()> function)
{
    const std::shared_ptr<Run> &run = Run::behind(context);
    if (!run || !run->isRunning() || run->hasRunCallback())
        return false;
    const auto call = [run, function = std::move(function)] {
        if (run->isRunning())
            run->callGuarded(u"a posted function", function);
    };
    run->scope().mailbox()->post([run, call] { run->scope().inTurn(call); });
    return true;
}

std::pair<std::shared_ptr<Channel>, QMetaObject::Connection>
connectChannel(CallRoute &route, const QObject *receiver, std::shared_ptr<void> slot)
{
    const auto channel = std::make_shared<Channel>(route.weak_from_this(), receiver);
    return {channel, channel->connect(std::move(slot))};
}

} // namespace Steward::Detail
