#include "api/builtin.h"

#include "runtime/work/callroute.h"

namespace Steward::Detail {

using Private::Run;

std::shared_ptr<CallRoute> makeCallRoute()
{
    return std::make_shared<CallRoute>();
}

bool seemsHung(const Context &context)
{
    const std::shared_ptr<Run> &run = Run::behind(context);
    return run && run->host().read([&](const Private::Machine &machine) {
        return !run->hasEnded() && machine.service(run->id().service).seemsHung();
    });
}

bool isBetweenCallbacks(const Context &context)
{
    const std::shared_ptr<Run> &run = Run::behind(context);
    return run && run->scope().isOnThread() && !run->scope().isInCallback();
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

RemoteWorker *remoteOf(const Context &context)
{
    const std::shared_ptr<Run> &run = Run::behind(context);
    return run && run->scope().isOnThread() ? run->scope().remote() : nullptr;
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
            run->callGuarded({u"a posted function of"}, function);
    };
    run->scope().mailbox()->post([run, call] { run->scope().inTurn(call); });
    return true;
}

std::pair<std::shared_ptr<Channel>, QMetaObject::Connection>
connectChannel(CallRoute *route, const QObject *receiver, std::shared_ptr<void> slot)
{
    const auto channel = route ? std::make_shared<Channel>(route->weak_from_this(), receiver,
                                                           std::move(slot), Channel::Mode::Auto)
                               : std::make_shared<Channel>(std::weak_ptr<Private::Sender>(),
                                                           receiver, std::move(slot));
    return {channel, channel->connection()};
}

} // namespace Steward::Detail
