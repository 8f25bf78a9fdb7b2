#include "api/application.h"
#include "runtime/callback.h"
#include "runtime/futures.h"
#include "runtime/realtime.h"
#include "runtime/run.h"

#include <Steward/servicekind.h>
#include <Steward/supervisor.h>

#include <QPointer>

using namespace Qt::StringLiterals;

namespace Steward {

using namespace Private;

class SupervisorPrivate
{
public:
    SupervisorPrivate(Supervisor *q, const SupervisorOptions &options)
        : engine(std::make_shared<Engine>(
            GroupSpec{.kind = GroupSpec::Kind::Supervisor, .maxChildren = options.maxChildren},
            options.clock))
    {
        engine->notices().open(q, [q](const Notice &notice) { announce(q, notice); });
    }

    const std::shared_ptr<Engine> engine;

private:
    static void announce(Supervisor *q, const Notice &notice);
};

void SupervisorPrivate::announce(Supervisor *q, const Notice &notice)
{
    const Supervisor::QPrivateSignal tag;
    if (const auto *added = std::get_if<Tell::Added>(&notice)) {
        Q_EMIT q->serviceAdded(added->info, tag);
    } else if (const auto *changed = std::get_if<Tell::Changed>(&notice)) {
        Q_EMIT q->serviceChanged(changed->info, tag);
    } else if (const auto *failed = std::get_if<Tell::Failed>(&notice)) {
        Q_EMIT q->serviceFailed(failed->event, tag);
    } else if (const auto *removed = std::get_if<Tell::Removed>(&notice)) {
        const QPointer alive(q);
        Q_EMIT q->serviceAboutToBeRemoved(removed->service, tag);
        if (alive)
            Q_EMIT q->serviceRemoved(removed->name, tag);
    }
}

Supervisor::Supervisor(QObject *parent) : Supervisor(SupervisorOptions(), parent) { }

Supervisor::Supervisor(const SupervisorOptions &options, QObject *parent)
    : QObject(parent),
      d(std::make_unique<SupervisorPrivate>(this, options))
{
}

Supervisor::~Supervisor()
{
    d->engine->notices().close();
    const Instant deadline = after(realNow(), DefaultStopTimeout);
    d->engine->stopServices(deadline, deadline);
    d->engine->disown();
}

Error Supervisor::attach(Service child)
{
    return logRefusal(d->engine->add(std::move(child)));
}

QFuture<Error> Supervisor::detach(const QString &name)
{
    return d->engine->detach(name);
}

Error Supervisor::start()
{
    const std::shared_ptr<Engine> engine = d->engine;
    // One that a service starts has to outlive that service's users, and stops at its turn.
    const QMetaObject::Connection quitting =
        CallbackScope::isInsideAny() ? QMetaObject::Connection() : stopAtQuit(this, engine);
    Error refusal = logRefusal(engine->start({}));
    if (refusal)
        disconnect(quitting);
    else
        stopWithApplication(engine);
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

Error Supervisor::restartService(const QString &name)
{
    return logRefusal(d->engine->restart(name));
}

Service Supervisor::asService(const QString &name)
{
    const auto start = [engine = d->engine](const Context &context) {
        const std::shared_ptr<Run> &run = Run::behind(context);
        if (!run)
            return Error(Error::Kind::InvalidState, u"start needs the context of a run"_s);
        Error refusal = run->startChildren(engine);
        if (!refusal)
            stopWithApplication(engine);
        return refusal;
    };
    const auto stop = [](QDeadlineTimer deadline) {
        if (const std::shared_ptr<Run> run = Run::behind(Context::current()))
            run->stopChildren(deadline);
        return Error();
    };
    const auto status = [engine = d->engine] {
        const qsizetype unwell = engine->read(&Machine::unwellCount);
        if (unwell == 0)
            return CheckResult();
        return CheckResult(Health::Degraded, unwell == 1 ? u"1 child is unwell"_s
                                                         : u"%1 children are unwell"_s.arg(unwell));
    };
    Service service = serviceOfKind(name, {start, stop});
    service.status = status;
    service.probeInterval = Duration::max(); // the children report each change
    service.noRestartReason =
        u"a Supervisor is used once; hold it in a Generational, which builds a fresh one for each "
        u"run"_s;
    return service;
}

std::optional<ServiceInfo> Supervisor::serviceInfo(const QString &name) const
{
    return d->engine->serviceInfo(name);
}

QList<ServiceInfo> Supervisor::services() const
{
    return d->engine->read([this](const Machine &machine) {
        d->engine->notices().markSeen(machine.latestId());
        return machine.services();
    });
}

} // namespace Steward
