#pragma once

#include "bus.h"
#include "database.h"

#include <Steward/Handle>

#include <QTimer>

// The sales that are recorded and not yet committed. It outlives each Journal, so that the next run
// commits what a failed one could not. Runs never overlap, so it needs no lock.
struct PendingSales
{
    PendingSales() = default;
    ~PendingSales();
    Q_DISABLE_COPY_MOVE(PendingSales)

    QList<Sale> sales;
};

// Records each scan as a sale in SQLite. A sale is accepted only once it is committed.
class Journal : public Steward::Worker
{
public:
    Journal(Bus *bus, const QString &databaseFile, PendingSales *pending)
        : m_bus(bus),
          m_file(databaseFile),
          m_pending(pending)
    {
    }

    Steward::Error start(Steward::Context context) override;
    Steward::Error stop(QDeadlineTimer deadline) override;
    void record(const QString &barcode);
    // The payment is on disk when this returns.
    void recordPayment(qint64 cents);
    void markUploadedThrough(qint64 saleId);

private:
    void commit();

    Bus *m_bus;
    QString m_file;
    PendingSales *m_pending;
    Database m_database;
    qint64 m_lastUploaded = 0;
    QTimer m_commitSoon{this};
};

using JournalHandle = Steward::Handle<Journal>;

Steward::Service journalService(const JournalHandle &journal, Bus *bus, const QString &file);
