#pragma once

#include "machine/agenda.h"
#include "machine/group/checkmachine.h"

#include <QSet>

#include <deque>

namespace Steward::Private {

// A controller's health checks, indexed so that an event of one costs nothing for the others.
class CheckSet
{
public:
    CheckSet(Group &group, HealthBoard &board) : m_group(group), m_board(board) { }

    void add(const CheckSpec &spec);
    bool contains(const QString &name) const { return m_names.contains(name); }

    // Gives every check the same event.
    void forAll(void (CheckMachine::*event)());
    // Ticks those that are due.
    void tick();
    void answered(CheckId id, const CheckResult &result);

    Deadlines deadlines() const { return {m_timeouts.first(), m_polls.first()}; }
    Ticket owedTicket() const { return m_owedTickets.first(); }
    bool anyInFlight() const { return m_inFlight > 0; }
    bool anyAwaited() const;

private:
    struct Entry
    {
        CheckMachine check;
        // How the indexes and the count have it now.
        Deadlines deadlines{};
        Ticket owedTicket = NoTicket;
        bool isInFlight = false;
    };

    void reindex(CheckId id);

    Group &m_group;
    HealthBoard &m_board;
    std::deque<Entry> m_entries;
    QSet<QString> m_names;
    Agenda<Instant, &Instant::max> m_timeouts;
    Agenda<Instant, &Instant::max> m_polls;
    Agenda<Ticket, &std::numeric_limits<Ticket>::max> m_owedTickets;
    qsizetype m_inFlight = 0;
};

} // namespace Steward::Private
