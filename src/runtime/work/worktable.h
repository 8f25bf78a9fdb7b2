#pragma once

#include "runtime/core/transaction.h"

#include <deque>
#include <set>

namespace Steward::Private {

class WorkQueue;

// Which of an engine's queues have to be swept when, and which owe its machine a report. It is
// guarded by the engine's lock.
class WorkTable
{
public:
    // Times are awake times. `listed` is where the queue stands now.
    void moveSweep(const std::shared_ptr<WorkQueue> &queue, Instant listed, Instant due);
    Instant nextSweep() const { return m_sweeps.empty() ? Never : m_sweeps.begin()->first; }
    void sweep(Transaction &transaction);

    void oweReport(std::shared_ptr<WorkQueue> queue) { m_reporting.push_back(std::move(queue)); }
    // Once the machine's effects are carried out, so that no report crosses an order. False if none
    // was owed.
    bool makeOneReport(Transaction &transaction);

    // Whoever gives up on work holds this until its caller has been told.
    std::shared_ptr<const void> answerUnderWay();
    bool hasAnswersUnderWay() const { return !m_answersUnderWay.expired(); }

private:
    std::set<std::pair<Instant, std::shared_ptr<WorkQueue>>> m_sweeps;
    std::deque<std::shared_ptr<WorkQueue>> m_reporting;
    std::weak_ptr<const void> m_answersUnderWay;
};

} // namespace Steward::Private
