#pragma once

#include "journal.h"

#include <Steward/Task>

class CardReader;

// Takes payments by card. Each is both charged and recorded in the journal, or neither.
class Payments : public Steward::Worker
{
public:
    Payments(const JournalHandle &journal, CardReader *reader)
        : m_journal(journal),
          m_reader(reader)
    {
    }

    Steward::Error start(Steward::Context) override { return checkReader(); }
    Steward::CheckResult status() override { return checkReader(); }
    Steward::Task<Steward::Error> take(qint64 cents);

private:
    Steward::Error checkReader() const;

    JournalHandle m_journal;
    CardReader *m_reader;
    Steward::TaskMutex m_oneAtATime;
};

using PaymentsHandle = Steward::Handle<Payments>;

Steward::Service paymentsService(const PaymentsHandle &payments, const JournalHandle &journal,
                                 CardReader *reader);
