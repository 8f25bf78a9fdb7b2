#pragma once

#include "machine/agenda.h"
#include "machine/group/healthboard.h"
#include "machine/service/servicemachine.h"

#include <QHash>

#include <map>

namespace Steward::Private {

// A group's services, indexed so that an event of one costs nothing for the others.
class ServiceSet
{
public:
    class Member : public ServiceMachine
    {
    public:
        using ServiceMachine::ServiceMachine;

    private:
        friend class ServiceSet;

        // How the indexes and the counts have it now.
        Deadlines m_listedDeadlines;
        Ticket m_listedTicket = NoTicket;
        Availability m_listedAvailability = Availability::NotYet;
        bool m_countsAsLive = false;
        bool m_countsAsHolding = false;
        bool m_countsAsUnableToStart = false;
    };

    ServiceSet(Group &group, HealthBoard &board) : m_group(group), m_board(board) { }

    Member &add(ServiceSpec spec);
    void remove(Member &service);
    // After each event of a service.
    void reindex(Member &service);

    // These give null if there is none.
    Member *find(ServiceId id);
    const Member *find(ServiceId id) const;
    Member *find(const QString &name) { return find(m_ids.value(name)); }
    const Member *find(const QString &name) const;
    Member &operator[](ServiceId id) { return m_members.at(id); }
    const Member &operator[](ServiceId id) const { return m_members.at(id); }
    // In the order of adding, with their ids.
    auto begin() { return m_members.begin(); }
    auto end() { return m_members.end(); }
    auto begin() const { return m_members.begin(); }
    auto end() const { return m_members.end(); }
    qsizetype size() const { return qsizetype(m_members.size()); }
    ServiceId latestId() const { return m_latestId; }

    // Those with a deadline that has come. One may be listed twice.
    std::vector<ServiceId> due() const;
    Deadlines deadlines() const { return {m_realDeadlines.first(), m_scheduleDeadlines.first()}; }
    Ticket owedTicket() const { return m_owedTickets.first(); }
    bool isAnyLive() const { return m_liveCount > 0; }
    bool isAnyHoldingItsTurn() const { return m_holdingCount > 0; }
    bool isAnyUnableToStart() const { return m_unableToStartCount > 0; }
    // Of a Supervisor.
    const std::set<ServiceId> &unwell() const { return m_unwell; }

private:
    void linkDependencies(const Member &service);

    Group &m_group;
    HealthBoard &m_board;
    std::map<ServiceId, Member> m_members;
    QHash<QString, ServiceId> m_ids;
    ServiceId m_latestId = 0;

    Agenda<Instant, &Instant::max> m_realDeadlines;
    Agenda<Instant, &Instant::max> m_scheduleDeadlines;
    Agenda<Ticket, &std::numeric_limits<Ticket>::max> m_owedTickets;
    std::set<ServiceId> m_unwell;
    qsizetype m_liveCount = 0;
    qsizetype m_holdingCount = 0;
    qsizetype m_unableToStartCount = 0;
};

} // namespace Steward::Private
