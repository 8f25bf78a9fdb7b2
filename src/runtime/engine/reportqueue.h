#pragma once

#include <deque>
#include <functional>
#include <mutex>

namespace Steward::Private {

class Engine;
class Transaction;

// Lets thousands of threads report to an engine without queueing for its lock. On a busy machine
// each hand-over of a lock waits for the scheduler, so such a queue would take seconds to clear.
// Here the first thread to come delivers for all who come while it is at work.
class ReportQueue
{
public:
    using Delivery = std::function<void(Transaction &)>;

    // In a crowd this may return before the delivery is made, but deliveries keep their order.
    void submit(Engine &engine, bool isInCrowd, Delivery delivery);
    // Makes a batch of the deliveries that wait, or at the deadline all of them.
    void flush(Transaction &transaction);

private:
    std::mutex m_mutex;
    std::deque<Delivery> m_waiting; // m_mutex
    bool m_isServed = false; // m_mutex
};

} // namespace Steward::Private
