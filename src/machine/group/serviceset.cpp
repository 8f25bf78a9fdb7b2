#include "machine/group/serviceset.h"

namespace Steward::Private {

namespace {

void recount(qsizetype &count, bool &isCounted, bool counts)
{
    count += int(counts) - int(std::exchange(isCounted, counts));
}

} // namespace

ServiceSet::Member &ServiceSet::add(ServiceSpec spec)
{
    const ServiceId id = ++m_latestId;
    m_ids.insert(spec.name, id);
    if (m_group.isController())
        m_board.addService(spec.name);
    Member &service =
        m_members.try_emplace(m_members.end(), id, m_group, id, std::move(spec))->second;
    if (!service.spec().dependsOn.isEmpty())
        linkDependencies(service);
    return service;
}

void ServiceSet::linkDependencies(const Member &service)
{
    const ServiceSpec &spec = service.spec();
    for (const QString &name : spec.dependsOn) {
        Member &dependency = *find(name);
        m_group.graph.link(service.id(), dependency.id(), name);
        reindex(dependency);
    }

    const Importance importance = spec.runToCompletion ? Importance::Critical : spec.importance;
    for (std::vector<ServiceId> raised{service.id()}; !raised.empty();) {
        const ServiceId dependant = raised.back();
        raised.pop_back();
        for (const ServiceId id : m_group.graph.dependenciesOf(dependant)) {
            if (m_members.at(id).raiseImportance(importance))
                raised.push_back(id);
        }
    }
}

void ServiceSet::remove(Member &service)
{
    const ServiceId id = service.id();
    m_realDeadlines.move(id, service.m_listedDeadlines.real, Never);
    m_group.healthChanged |= m_unwell.erase(id) > 0;
    m_group.add(Tell::Removed{id, service.spec().name});
    m_group.add(Tell::Detached{id, service.takeDetachResult()});
    m_group.graph.remove(id);
    m_ids.remove(service.spec().name);
    m_scheduleDeadlines.move(id, service.m_listedDeadlines.schedule, Never);
    m_members.erase(id);
}

void ServiceSet::reindex(Member &service)
{
    service.settle();
    const ServiceId id = service.id();
    const Deadlines deadlines = service.deadlines();
    m_realDeadlines.move(id, service.m_listedDeadlines.real, deadlines.real);
    m_scheduleDeadlines.move(id, service.m_listedDeadlines.schedule, deadlines.schedule);
    m_owedTickets.move(id, service.m_listedTicket, service.owedTicket());
    recount(m_liveCount, service.m_countsAsLive, service.isLive());
    recount(m_holdingCount, service.m_countsAsHolding, service.holdsItsTurn());
    if (m_group.graph.contains(id))
        m_group.graph.post(id, service.view().dependencyStatus());

    if (!m_group.isController()) {
        const ServiceInfo &info = service.info();
        const bool isUnwell =
            info.health == Health::Unhealthy
            || (info.health == Health::Degraded && info.state == ServiceState::Running);
        m_group.healthChanged |= isUnwell ? m_unwell.insert(id).second : m_unwell.erase(id) > 0;
        return;
    }
    const Availability availability = service.view().availability();
    if (std::exchange(service.m_listedAvailability, availability) != availability)
        m_group.tell(Tell::AvailabilityChanged{id});
    recount(m_unableToStartCount, service.m_countsAsUnableToStart,
            service.failures().hasMadeUnableToStart());
    m_group.healthChanged |= m_board.setService(id, service.health(), service.spec());
}

ServiceSet::Member *ServiceSet::find(ServiceId id)
{
    const auto member = m_members.find(id);
    return member == m_members.end() ? nullptr : &member->second;
}

const ServiceSet::Member *ServiceSet::find(ServiceId id) const
{
    const auto member = m_members.find(id);
    return member == m_members.end() ? nullptr : &member->second;
}

const ServiceSet::Member *ServiceSet::find(const QString &name) const
{
    const ServiceId id = m_ids.value(name);
    return id ? &m_members.at(id) : nullptr;
}

std::vector<ServiceId> ServiceSet::due() const
{
    std::vector<ServiceId> ids;
    m_realDeadlines.appendUpTo(m_group.now.awake, ids);
    m_scheduleDeadlines.appendUpTo(m_group.now.schedule, ids);
    return ids;
}

} // namespace Steward::Private
