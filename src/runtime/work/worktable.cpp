#include "runtime/work/worktable.h"

#include "runtime/work/workqueue.h"

namespace Steward::Private {

void WorkTable::moveSweep(const std::shared_ptr<WorkQueue> &queue, Instant listed, Instant due)
{
    m_sweeps.erase({listed, queue});
    if (due != Never)
        m_sweeps.emplace(due, queue);
}

void WorkTable::sweep(Transaction &transaction)
{
    while (nextSweep() <= transaction->now().awake) {
        const std::shared_ptr<WorkQueue> queue = m_sweeps.begin()->second;
        queue->sweep(transaction);
    }
}

bool WorkTable::makeOneReport(Transaction &transaction)
{
    if (m_reporting.empty())
        return false;
    const std::shared_ptr<WorkQueue> queue = std::move(m_reporting.front());
    m_reporting.pop_front();
    queue->report(transaction);
    return true;
}

std::shared_ptr<const void> WorkTable::answerUnderWay()
{
    std::shared_ptr<const void> marker = m_answersUnderWay.lock();
    if (!marker)
        m_answersUnderWay = marker = std::make_shared<const bool>();
    return marker;
}

} // namespace Steward::Private
