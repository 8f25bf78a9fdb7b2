#include "runtime/core/reportqueue.h"

#include "runtime/core/transaction.h"

namespace Steward::Private {

namespace {
// The machine's time stands still in a transaction, so no turn could begin during a long one.
constexpr std::size_t MostReportsAtOnce = 64;
} // namespace

void ReportQueue::submit(SharedMachine &shared, Delivery delivery)
{
    if (!m_isShuttingDown) {
        Transaction transaction(shared);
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
            Transaction transaction(shared);
            flush(transaction);
        }
        lock.lock();
    }
    m_isServed = false;
}

void ReportQueue::flush(Transaction &transaction)
{
    std::unique_lock lock(m_mutex);
    const bool isTimeUp = transaction->now().real >= transaction->abandonAt();
    std::vector<Delivery> deliveries;
    for (; !m_waiting.empty() && (isTimeUp || deliveries.size() < MostReportsAtOnce);
         m_waiting.pop_front())
        deliveries.push_back(std::move(m_waiting.front()));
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
