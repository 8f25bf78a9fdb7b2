#include "api/controller_p.h"
#include "api/waiting.h"

namespace Steward {

using namespace Private;

namespace {

GroupSpec specOf(const ControllerOptions &options)
{
    return {.kind = GroupSpec::Kind::Controller,
            .stopOnGiveUp = options.stopOnGiveUp,
            .completion = options.completion == ControllerOptions::Completion::All
                              ? GroupSpec::Completion::All
                              : GroupSpec::Completion::First,
            .shutdownTimeout = options.shutdownTimeout};
}

HealthReport report(const Engine &engine, ProbeKind kind)
{
    return engine.read([kind](const Machine &machine) { return machine.report(kind); });
}

} // namespace

ControllerPrivate::ControllerPrivate(const ControllerOptions &options)
    : ServiceGroupPrivate(specOf(options), options.clock),
      startOptions{options.handleSignals, options.parentToken},
      stopsOnQuit(options.stopOnQuit)
{
}

void ControllerPrivate::announce(ServiceGroup *q, const Notice &notice) const
{
    if (std::holds_alternative<Tell::HealthChanged>(notice))
        Q_EMIT static_cast<Controller *>(q)->healthChanged(Controller::QPrivateSignal());
    else
        ServiceGroupPrivate::announce(q, notice);
}

Controller::Controller(QObject *parent) : Controller(ControllerOptions(), parent) { }

Controller::Controller(const ControllerOptions &options, QObject *parent)
    : ServiceGroup(std::make_unique<ControllerPrivate>(options), parent)
{
}

Controller::~Controller()
{
    d->groupRef->release();
    d->engine->signalQueue().close();
    stop();
    disown(*d->engine);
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
    const ControllerPrivate &own = ControllerPrivate::of(*this);
    return own.start(this, own.startOptions, own.stopsOnQuit);
}

void Controller::stop()
{
    d->engine->stop({});
}

void Controller::stopWithError(const Error &why)
{
    d->engine->stop({.error = why});
}

bool Controller::stopsOnQuit() const
{
    return ControllerPrivate::of(*this).stopsOnQuit;
}

std::stop_token Controller::drainToken() const
{
    return d->engine->drainToken().get();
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

} // namespace Steward
