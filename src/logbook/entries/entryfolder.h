#pragma once

#include "logbook/entries/backlog.h"

#include <Steward/serviceinfo.h>

#include <optional>
#include <tuple>

namespace Steward::Private {

// Makes the entries of one service or check. Its first events get an entry each, and those that
// keep coming are folded into one.
class EntryFolder
{
public:
    // A change, or a removal. One that changes nothing is ignored. `backlog` is null while nothing
    // is being recorded.
    void change(Draft draft, SteadyTime time, Backlog *backlog);
    void fail(Draft draft, SteadyTime time, Backlog &backlog);
    // Begins a recorded span with how it stands, in an entry of the given count.
    void restate(const Moment &moment, qint64 count, Backlog &backlog);
    // What comes next is not added to an earlier entry.
    void endFolds();

    // The service's stopError if that is news, and otherwise success.
    Error takeStopError(const ServiceInfo &info);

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

    // The state, the gist of the message and the stack if it is known.
    using Likeness = std::tuple<ServiceState, QString, std::optional<QStringList>>;
    struct FailureFold
    {
        std::shared_ptr<Draft> draft;
        Likeness likeness; // of its first failure, as is the message
        QString message;
        bool isMixed = false;
    };

    void foldChange(Draft draft, SteadyTime time, Backlog &backlog);
    void foldFailure(Draft draft, Backlog &backlog);

    std::optional<LogbookEntry> m_latest;
    SteadyTime m_changedAt{};
    Error m_stopError;
    bool m_hasRunSinceStopError = false;
    // These are apart, so that a message with a changing number in it cannot hide an outage.
    Allowance m_changes{32};
    Allowance m_rewordings{8};
    Allowance m_failures{8};

    std::shared_ptr<Draft> m_changeFold;
    SteadyTime m_changeFoldBegan{};
    std::chrono::nanoseconds m_foldedUptime{};
    std::map<Likeness, FailureFold> m_failureFolds;
    SteadyTime m_failureFoldsBegan{};
};

} // namespace Steward::Private
