#include "machine/group/readiness.h"

using namespace Qt::StringLiterals;

namespace Steward::Private {

using Kind = Error::Kind;

namespace {

bool holdsUpItsGroup(const ServiceMachine &service)
{
    return service.spec().importance != Importance::Optional && !service.isDetaching()
           && service.health().readiness.health == Health::Unhealthy;
}

} // namespace

std::optional<Error> readinessOf(const ServiceMachine &service)
{
    const QString &name = service.spec().name;
    switch (service.view().availability()) {
    case Availability::NotYet:
        return std::nullopt;
    case Availability::Ready:
        return Error();
    case Availability::Ended:
        break;
    }
    if (service.info().state == ServiceState::Failed)
        return Error(Kind::DependencyFailed, u"'%1' has failed"_s.arg(name), service.info().error);
    const std::optional<Obstacle> halt = service.view().dependencyStatus().halt;
    return Error(Kind::DependencyFailed,
                 halt.value_or(Obstacle{name, Obstacle::Why::Stopped}).description());
}

std::optional<Error> readinessOf(const Machine &machine, const QString &service)
{
    const ServiceMachine *found = machine.find(service);
    if (machine.hasSuccessor(service))
        return std::nullopt;
    if (!found)
        return Error(Kind::InvalidConfiguration, u"no service has the name '%1'"_s.arg(service));
    std::optional<Error> result = readinessOf(*found);
    return result && !*result && !found->info().ready ? std::nullopt : result; // it is leaving
}

std::optional<Error> readinessOf(const Machine &machine)
{
    if (isGroupReady(machine))
        return Error();
    for (const auto &[id, service] : machine.serviceSet()) {
        if (Error error = groupErrorFrom(service))
            return error;
    }
    return std::nullopt;
}

bool isGroupReady(const Machine &machine)
{
    if (!machine.isSupervisor())
        return machine.report(ProbeKind::Readiness).healthy;

    // The latest added is the likeliest not to be ready.
    const ServiceSet &services = machine.serviceSet();
    for (auto entry = services.end(); entry != services.begin();) {
        const ServiceMachine &service = (--entry)->second;
        if (holdsUpItsGroup(service)
            || (service.isDetaching() && machine.hasSuccessor(service.spec().name))) {
            return false;
        }
    }
    return machine.state() == GroupState::Running;
}

Error groupErrorFrom(const ServiceMachine &service)
{
    return holdsUpItsGroup(service) ? readinessOf(service).value_or(Error()) : Error();
}

} // namespace Steward::Private
