#include "runtime/engine/reportqueue.h"

#include "runtime/engine/transaction.h"

namespace Steward::Private {

void ReportQueue::submit(Engine &engine, bool isInCrowd, Delivery delivery)
{
    if (!isInCrowd) {
        Transaction transaction(engine);
        delivery(transaction);
        return;
    }

    std::unique_lock lock(m_mutex);
    m_waiting.push_back(std::move(delivery));
    if (std::exchange(m_isServed, true))
        return;
    while (!m_waiting.empty()) {
        lock.unlock();
        {
            Transaction transaction(engine);
            flush(transaction);
        }
        lock.lock();
    }
    m_isServed = false;
}

void ReportQueue::flush(Transaction &transaction)
{
    std::unique_lock lock(m_mutex);
    const std::vector<Delivery> deliveries = std::exchange(m_waiting, {});
    lock.unlock();
    if (deliveries.empty())
        return;
    transaction->beforeTheDeadline([&] {
        for (const Delivery &delivery : deliveries) {
            delivery(transaction);
            transaction.applyEffects();
        }
    });
}

} // namespace Steward::Private
