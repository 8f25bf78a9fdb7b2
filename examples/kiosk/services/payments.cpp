#include "payments.h"

#include "simulation/cardreader.h"

using namespace std::chrono_literals;
using Steward::Error;

// Steward lets this finish before it ends the run, and keeps the journal up until then.
Steward::Task<Error> Payments::take(qint64 cents)
{
    const auto turn = co_await m_oneAtATime.lock();
    // However the task ends, no money stays reserved.
    const auto release = qScopeGuard(std::bind_front(&CardReader::release, m_reader));

    const auto card = co_await Steward::withTimeout(m_reader->reserve(cents), 30s);
    if (card.error)
        co_return card.error;

    const auto record = [cents](Journal &journal) { journal.recordPayment(cents); };
    const auto recorded = co_await m_journal.call(record, 30s);
    if (!recorded.error)
        m_reader->charge();
    co_return recorded.error;
}

// A probe notices the cable, because fail() would end the run without waiting for a payment.
Error Payments::checkReader() const
{
    return m_reader->isPlugged() ? Error() : Error("the card reader is unplugged");
}

Steward::Service paymentsService(const PaymentsHandle &payments, const JournalHandle &journal,
                                 CardReader *reader)
{
    auto service =
        payments.service("payments", [=] { return std::make_unique<Payments>(journal, reader); });
    service.dependsOn = {"journal"};
    service.restartPolicy = {.maxRestarts = Steward::RestartPolicy::Unlimited,
                             .maxBackoff = 4s,
                             .healthFailureThreshold = 1};
    service.probeInterval = 500ms;
    return service;
}
