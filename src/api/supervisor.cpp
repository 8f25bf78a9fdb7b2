#include "api/application.h"
#include "api/servicegroup_p.h"
#include "api/waiting.h"
#include "runtime/run/callbackscope.h"
#include "runtime/run/run.h"
#include "runtime/threads/futures.h"
#include "runtime/threads/realtime.h"
#include "values/servicekind_p.h"

#include <Steward/supervisor.h>

using namespace Qt::StringLiterals;

namespace Steward {

using namespace Private;

Supervisor::Supervisor(QObject *parent) : Supervisor(SupervisorOptions(), parent) { }

Supervisor::Supervisor(const SupervisorOptions &options, QObject *parent)
    : ServiceGroup(
        std::make_unique<ServiceGroupPrivate>(
            GroupSpec{.kind = GroupSpec::Kind::Supervisor, .maxChildren = options.maxChildren},
            options.clock),
        parent)
{
}

Supervisor::~Supervisor()
{
    d->groupRef->release();
    d->engine->signalQueue().close();
    const Instant deadline = after(realNow(), DefaultStopTimeout);
    d->engine->stopServices(deadline, deadline);
    disown(*d->engine);
}

Error Supervisor::attach(Service child)
{
    return logRefusal(d->engine->add(std::move(child)));
}

QFuture<Error> Supervisor::detach(const QString &name)
{
    return d->engine->end(name, Promises::End::Detach);
}

Error Supervisor::start()
{
    // One that a service starts has to outlive that service's users, and stops at its turn.
    Run *run = CallbackScope::currentRun();
    if (!run)
        return d->start(this, {}, !CallbackScope::isInsideAny());

    // Copies, as one of its children may delete it at once.
    const std::shared_ptr<Nesting> children = d->engine->nesting().shared();
    const std::shared_ptr<Detail::GroupRef> supervisor = d->groupRef;
    Nesting &parent = Engine::of(run->host()).nesting();
    Error refusal = d->start(this, {.parent = parent.asParent(*run)}, false);
    if (!refusal)
        parent.adopt(*run, children, supervisor);
    return refusal;
}

QFuture<Outcome> Supervisor::stop(Duration timeout)
{
    if (timeout <= Duration::zero()) {
        const Error refusal(Error::Kind::InvalidConfiguration,
                            u"stop(): timeout must be positive"_s);
        return finishedFuture(Outcome{.error = logRefusal(refusal)});
    }
    const std::shared_ptr<Engine> engine = d->engine;
    const Instant deadline = after(realNow(), timeout);
    engine->stopServices(deadline, deadline);
    return engine->done();
}

Service Supervisor::asService(const QString &name)
{
    const auto start = [engine = d->engine](const Context &context) {
        const std::shared_ptr<Run> &run = Run::behind(context);
        if (!run)
            return Error(Error::Kind::InvalidState, u"start needs the context of a run"_s);
        Nesting &parent = Engine::of(run->host()).nesting();
        if (Error refusal = engine->start({.parent = parent.asParent(*run)}))
            return refusal;
        run->setHasChildren();
        parent.adopt(*run, engine->nesting().shared(), nullptr);
        stopWithApplication(engine, false);
        return Error();
    };
    const auto stop = [](QDeadlineTimer deadline) {
        if (const std::shared_ptr<Run> run = Run::behind(Context::current()))
            Engine::of(run->host()).nesting().stopChildren(*run, deadline);
        return Error();
    };
    const auto builtIn = std::make_shared<ServiceKindPrivate>(
        ServiceKindPrivate{.children = d->engine->nesting().shared(), .supervisor = d->groupRef});
    Service service = serviceOfKind(name, {.start = start, .stop = stop, .d = builtIn});
    service.noRestartReason =
        u"a Supervisor is used once; hold it in a Generational, which builds a fresh one for each "
        u"run"_s;
    return service;
}

} // namespace Steward
