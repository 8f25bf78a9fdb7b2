#include "machine/group/checkset.h"

namespace Steward::Private {

void CheckSet::add(const CheckSpec &spec)
{
    const CheckId id = m_entries.size();
    m_names.insert(spec.name);
    m_board.addCheck(spec);
    m_entries.push_back({{m_group, id, spec}});
    m_group.healthChanged = true;
    reindex(id);
}

void CheckSet::forAll(void (CheckMachine::*event)())
{
    for (CheckId id = 0; id < m_entries.size(); ++id) {
        (m_entries[id].check.*event)();
        reindex(id);
    }
}

void CheckSet::tick()
{
    std::vector<quint64> due;
    m_timeouts.appendUpTo(m_group.now.awake, due);
    m_polls.appendUpTo(m_group.now.schedule, due);
    for (const CheckId id : due) {
        m_entries[id].check.tick();
        reindex(id);
    }
}

void CheckSet::answered(CheckId id, const CheckResult &result)
{
    m_entries.at(id).check.answered(result);
    reindex(id);
}

bool CheckSet::anyAwaited() const
{
    return anyInFlight() && std::ranges::any_of(m_entries, [](const Entry &entry) {
               return entry.check.probe().isAwaited();
           });
}

void CheckSet::reindex(CheckId id)
{
    if (m_group.hasStopped())
        return;
    Entry &entry = m_entries[id];
    const Probe &probe = entry.check.probe();
    m_timeouts.move(id, entry.deadlines.real, probe.deadlines().real);
    m_polls.move(id, entry.deadlines.schedule, probe.deadlines().schedule);
    m_owedTickets.move(id, entry.owedTicket, probe.owedTicket());
    m_inFlight +=
        int(probe.isInFlight()) - int(std::exchange(entry.isInFlight, probe.isInFlight()));
    if (m_board.setCheck(id, entry.check.health())) {
        m_group.healthChanged = true;
        m_group.tell(Tell::CheckChanged{id, m_board.check(id)});
    }
}

} // namespace Steward::Private
