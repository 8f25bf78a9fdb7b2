#include "api/application.h"
#include "api/delivering.h"
#include "api/servicegroup_p.h"
#include "api/waiting.h"
#include "runtime/clock/stepping.h"

#include <Steward/supervisor.h>

#include <QPointer>

namespace Steward {

using namespace Private;

namespace {

static_assert(int(ServiceGroup::State::UnableToStart) == int(GroupState::UnableToStart)
              && int(ServiceGroup::State::Stopped) == int(GroupState::Stopped));

} // namespace

ServiceGroupPrivate::ServiceGroupPrivate(const GroupSpec &spec, const std::shared_ptr<Clock> &clock)
    : engine(std::make_shared<Engine>(spec, Stepping::scheduleOf(clock)))
{
}

Error ServiceGroupPrivate::start(const ServiceGroup *q, Engine::StartOptions options,
                                 bool stopsAtQuit) const
{
    // Once it runs, one of its services may delete the group.
    const std::shared_ptr<Engine> engine = this->engine;
    const QMetaObject::Connection quitting =
        stopsAtQuit ? stopAtQuit(q, engine, hearsQuit) : QMetaObject::Connection();
    Error refusal = logRefusal(engine->start(std::move(options)));
    if (refusal)
        QObject::disconnect(quitting);
    else
        stopWithApplication(engine, stopsAtQuit);
    return refusal;
}

void ServiceGroupPrivate::announce(ServiceGroup *q, const Notice &notice) const
{
    const ServiceGroup::QPrivateSignal tag;
    if (const auto *added = std::get_if<Tell::Added>(&notice)) {
        Q_EMIT q->serviceAdded(*added->info, tag);
    } else if (const auto *changed = std::get_if<Tell::Changed>(&notice)) {
        Q_EMIT q->serviceChanged(*changed->info, tag);
    } else if (const auto *failed = std::get_if<Tell::Failed>(&notice)) {
        Q_EMIT q->serviceFailed(failed->event, tag);
    } else if (const auto *moved = std::get_if<Tell::StateChanged>(&notice)) {
        Q_EMIT q->stateChanged(ServiceGroup::State(moved->state), tag);
    } else if (std::holds_alternative<Tell::Stopped>(notice)) {
        hasEmittedStopped = true;
        engine->giveObjectsBack();
        Q_EMIT q->stopped(q->outcome().value_or(Outcome()), tag); // with what was not delivered
    } else if (const auto *removed = std::get_if<Tell::Removed>(&notice)) {
        const QPointer alive(q);
        Q_EMIT q->serviceAboutToBeRemoved(removed->service, tag);
        if (alive)
            Q_EMIT q->serviceRemoved(removed->name, tag);
    }
}

ServiceGroup::ServiceGroup(std::unique_ptr<ServiceGroupPrivate> d, QObject *parent)
    : QObject(parent),
      d(std::move(d))
{
    this->d->groupRef = std::make_shared<Detail::GroupRef>(this);
    this->d->engine->signalQueue().open(
        this, [this](const Notice &notice) { this->d->announce(this, notice); },
        [weak = std::weak_ptr(this->d->engine)](Instant upTo, Instant sliceEnd) {
            const std::shared_ptr<Engine> engine = weak.lock(); // a slot may delete the group
            return !engine || deliverBacklog(*engine, upTo, sliceEnd);
        });
}

// The subclasses stop the services, because a callback may still use one of their functions.
ServiceGroup::~ServiceGroup() = default;

ServiceGroup::State ServiceGroup::state() const
{
    return State(d->engine->state());
}

std::optional<Outcome> ServiceGroup::outcome() const
{
    return d->engine->read(&Machine::outcome);
}

std::optional<ServiceInfo> ServiceGroup::serviceInfo(const QString &name) const
{
    return d->engine->read([&](const Machine &machine) {
        const ServiceMachine *service = machine.find(name);
        return service ? std::optional(service->info()) : std::nullopt;
    });
}

Supervisor *ServiceGroup::supervisorOf(const QString &name) const
{
    const std::optional<ServiceInfo> info = serviceInfo(name);
    const auto supervisor = info ? d->groupRef->supervisorOf(info->serial) : nullptr;
    return supervisor ? static_cast<Supervisor *>(supervisor->group()) : nullptr;
}

QList<ServiceInfo> ServiceGroup::services() const
{
    return d->engine->read([this](const Machine &machine) {
        d->engine->signalQueue().markSeen(machine.latestId());
        return machine.services();
    });
}

QFuture<Error> ServiceGroup::whenReady(const QString &name) const
{
    return d->engine->whenReady(name);
}

QFuture<Outcome> ServiceGroup::done() const
{
    return d->engine->done();
}

bool ServiceGroup::waitForStopped(QDeadlineTimer deadline)
{
    return Private::waitForStopped(*d->engine, deadline);
}

QFuture<void> ServiceGroup::refreshHealth()
{
    return d->engine->refresh();
}

Error ServiceGroup::restartService(const QString &name)
{
    const Error result = Transaction(*d->engine)->restart(name);
    return logRefusal(result);
}

QFuture<Error> ServiceGroup::stopService(const QString &name)
{
    return d->engine->end(name, Promises::End::SwitchOff);
}

Error ServiceGroup::startService(const QString &name)
{
    const Error result = Transaction(*d->engine)->switchOn(name);
    return logRefusal(result);
}

} // namespace Steward
