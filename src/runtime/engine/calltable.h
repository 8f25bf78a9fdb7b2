#pragma once

#include "machine/effect.h"

#include <Steward/detail/callroute.h>

#include <map>
#include <unordered_map>

namespace Steward::Private {

class Run;

// The calls that an engine has accepted for its services, from then until each has finished.
//
// They wait here and not in a thread's event queue, so that they can outlast a run, and so that
// those that expire behind a blocked thread leave nothing there. Times are awake times.
class CallTable
{
public:
    using Key = std::pair<Instant, quint64>; // the timeout, and the number of the call

    struct Call
    {
        ServiceId service = 0;
        std::shared_ptr<Detail::Request> request;
        Instant since;
        std::weak_ptr<const Run> caller{}; // if one of its callbacks made the call
        const QThread *thread = nullptr; // which tells whose plain slot it may have been
        bool began = false;
    };

    void add(Call call, Instant timeout);
    qsizetype waitingFor(ServiceId service) const;

    // A new run owes nothing that was posted to the one before.
    void beginRun(ServiceId service);
    // Lets the current run take all that wait now. Gives the number of jobs to post to its thread,
    // each of which calls takeNext().
    qsizetype offerToRun(ServiceId service);
    // Marks the run's next call as begun, if it has one and `hasTime` accepts its age.
    std::optional<std::pair<Key, Call>> takeNext(ServiceId service,
                                                 const std::function<bool(Instant)> &hasTime);

    // Each of these hands back what it removes, as a request's destructor is users' code.
    std::shared_ptr<Detail::Request> finish(const Key &key);
    std::vector<Call> dropWaiting(ServiceId service,
                                  const std::function<bool(const Call &)> &which);
    std::vector<Call> expire(Instant upTo);

    // Whoever gives up on a call holds this until the caller has been told.
    std::shared_ptr<const void> answerUnderWay();
    bool hasAnswersUnderWay() const { return !m_answersUnderWay.expired(); }

    void forget(ServiceId service) { m_backlogs.erase(service); }
    Instant nextTimeout() const { return m_calls.empty() ? Never : m_calls.begin()->first.first; }

private:
    struct Backlog
    {
        std::map<quint64, Instant> waiting; // the two halves of each key, in the order of calling
        quint64 offeredUpTo = 0;
        qsizetype postedJobs = 0;
    };

    std::map<Key, Call> m_calls;
    std::unordered_map<ServiceId, Backlog> m_backlogs;
    quint64 m_count = 0;
    std::weak_ptr<const void> m_answersUnderWay;
};

} // namespace Steward::Private
