#include "api/application.h"
#include "api/controller_p.h"

namespace Steward {

using namespace Private;

namespace {

GroupSpec specOf(const ControllerOptions &options)
{
    return {.kind = GroupSpec::Kind::Controller,
            .stopOnGiveUp = options.stopOnGiveUp,
            .completion = options.completion,
            .shutdownTimeout = options.shutdownTimeout};
}

HealthReport report(const Engine &engine, ProbeKind kind)
{
    return engine.read([kind](const Machine &machine) { return machine.report(kind); });
}

} // namespace

ControllerPrivate::ControllerPrivate(Controller *q, const ControllerOptions &options)
    : q(q),
      options(options),
      engine(std::make_shared<Engine>(specOf(options), options.clock))
{
    engine->notices().open(q, [q](const Notice &notice) { announce(q, notice); });
}

Error ControllerPrivate::start(OnQuit onQuit)
{
    // Once it runs, one of its services may delete the controller.
    const std::shared_ptr<Engine> engine = this->engine;
    const Engine::StartOptions startOptions{options.handleSignals, options.parentToken};

    QMetaObject::Connection quitting;
    if (options.stopOnQuit && onQuit == OnQuit::AsConfigured)
        quitting = stopAtQuit(q, engine);

    Error refusal = logRefusal(engine->start(startOptions));
    if (refusal)
        QObject::disconnect(quitting);
    else
        stopWithApplication(engine);
    return refusal;
}

void ControllerPrivate::announce(Controller *q, const Notice &notice)
{
    const Controller::QPrivateSignal tag;
    if (const auto *added = std::get_if<Tell::Added>(&notice))
        Q_EMIT q->serviceAdded(added->info, tag);
    else if (const auto *changed = std::get_if<Tell::Changed>(&notice))
        Q_EMIT q->serviceChanged(changed->info, tag);
    else if (const auto *failed = std::get_if<Tell::Failed>(&notice))
        Q_EMIT q->serviceFailed(failed->event, tag);
    else if (const auto *moved = std::get_if<Tell::StateChanged>(&notice))
        Q_EMIT q->stateChanged(moved->state, tag);
    else if (std::holds_alternative<Tell::HealthChanged>(notice))
        Q_EMIT q->healthChanged(tag);
    else if (const auto *stopped = std::get_if<Tell::Stopped>(&notice))
        Q_EMIT q->stopped(stopped->outcome, tag);
}

Controller::Controller(QObject *parent) : Controller(ControllerOptions(), parent) { }

Controller::Controller(const ControllerOptions &options, QObject *parent)
    : QObject(parent),
      d(std::make_unique<ControllerPrivate>(this, options))
{
}

Controller::~Controller()
{
    d->engine->notices().close();
    stop();
    d->engine->disown();
}

Error Controller::addService(Service service)
{
    return logRefusal(d->engine->add(std::move(service)));
}

Error Controller::addHealthCheck(HealthCheck check)
{
    return logRefusal(d->engine->add(std::move(check)));
}

Error Controller::start()
{
    return d->start(ControllerPrivate::OnQuit::AsConfigured);
}

void Controller::stop()
{
    d->engine->stop({});
}

void Controller::stopWithError(const Error &why)
{
    d->engine->stop({.error = why});
}

Error Controller::restartService(const QString &name)
{
    return logRefusal(d->engine->restart(name));
}

bool Controller::waitForStopped(QDeadlineTimer deadline)
{
    return d->engine->waitForStopped(deadline);
}

QFuture<Outcome> Controller::done() const
{
    return d->engine->done();
}

std::stop_token Controller::drainToken() const
{
    return d->engine->drainToken();
}

Controller::State Controller::state() const
{
    return d->engine->state();
}

std::optional<Outcome> Controller::outcome() const
{
    return d->engine->read(&Machine::outcome);
}

std::optional<ServiceInfo> Controller::serviceInfo(const QString &name) const
{
    return d->engine->serviceInfo(name);
}

QList<ServiceInfo> Controller::services() const
{
    return d->engine->read(&Machine::services);
}

HealthReport Controller::status() const
{
    return report(*d->engine, ProbeKind::Status);
}

HealthReport Controller::liveness() const
{
    return report(*d->engine, ProbeKind::Liveness);
}

HealthReport Controller::readiness() const
{
    return report(*d->engine, ProbeKind::Readiness);
}

bool Controller::isReady() const
{
    return readiness().healthy;
}

bool Controller::isLive() const
{
    return liveness().healthy;
}

Health Controller::health() const
{
    return d->engine->read(&Machine::worstStatus);
}

QList<HealthEntry> Controller::checks() const
{
    return d->engine->read(&Machine::checks);
}

QFuture<void> Controller::refreshHealth()
{
    return d->engine->refresh();
}

} // namespace Steward
