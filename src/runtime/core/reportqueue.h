#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <mutex>

namespace Steward::Private {

class SharedMachine;
class Transaction;

// In a shutdown, lets threads report to an engine without queueing for its lock. On a busy machine
// each hand-over of a lock waits for the scheduler, so a queue of thousands would take seconds.
// Here the first thread to come delivers for all who come while it is at work.
class ReportQueue
{
public:
    using Delivery = std::function<void(Transaction &)>;

    void beginShutdown() { m_isShuttingDown = true; }
    // In a shutdown this may return before the delivery is made, but deliveries keep their order.
    void submit(SharedMachine &shared, Delivery delivery);
    // Makes a batch of the deliveries that wait, or at the deadline all of them.
    void flush(Transaction &transaction);

private:
    std::atomic<bool> m_isShuttingDown = false;
    std::mutex m_mutex;
    std::deque<Delivery> m_waiting; // m_mutex
    bool m_isServed = false; // m_mutex
};

} // namespace Steward::Private
