#pragma once

#include "logbook/backlog.h"

#include <optional>

namespace Steward::Private {

// One service or check. Its first events get an entry each, and those that keep coming are folded.
class Subject
{
public:
    // A change, or a removal. One that changes nothing is ignored. `backlog` is null while nothing
    // is being recorded.
    void change(Draft draft, SteadyTime time, Backlog *backlog);
    void fail(Draft draft, SteadyTime time, Backlog &backlog);
    // Begins a recorded span with how it stands, in an entry of the given count.
    void restate(const Moment &moment, qint64 count, Backlog &backlog);

    bool isRemoved() const { return m_latest && m_latest->kind == Kind::ServiceRemoved; }

private:
    using Kind = LogbookEntry::Kind;

    // How many events of one sort get an entry of their own. A quiet spell renews it.
    class Allowance
    {
    public:
        explicit Allowance(int size) : m_size(size) { }
        bool take(SteadyTime time);

    private:
        int m_size;
        int m_used = 0;
        SteadyTime m_latestEvent{};
    };

    void foldChange(Draft draft, SteadyTime time, Backlog &backlog);

    std::optional<LogbookEntry> m_latest;
    SteadyTime m_changedAt{};
    // These are apart, so that a message with a changing number in it cannot hide an outage.
    Allowance m_changes{32};
    Allowance m_rewordings{8};
    Allowance m_failures{8};

    std::shared_ptr<Draft> m_changeFold;
    SteadyTime m_changeFoldBegan{};
    std::chrono::nanoseconds m_foldedUptime{};
    std::map<std::pair<ServiceState, QString>, std::shared_ptr<Draft>> m_failureFolds; // by gist
    SteadyTime m_failureFoldsBegan{};
};

} // namespace Steward::Private
