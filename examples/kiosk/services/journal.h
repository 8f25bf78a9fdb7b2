#pragma once

#include "bus.h"
#include "database.h"

#include <Steward/Handle>

#include <QTimer>

// Records each scan as a sale in SQLite. A sale is accepted only once it is committed.
class Journal : public Steward::Worker
{
public:
    Journal(Bus *bus, const QString &databaseFile) : m_bus(bus), m_file(databaseFile) { }

    Steward::Error start(Steward::Context context) override;
    Steward::Error stop(QDeadlineTimer deadline) override;
    void record(const QString &barcode);
    void markUploadedThrough(qint64 saleId);

private:
    void commit();

    Bus *m_bus;
    QString m_file;
    Database m_database;
    QList<Sale> m_queue;
    qint64 m_lastUploaded = 0;
    QTimer m_commitSoon;
};

using JournalHandle = Steward::Handle<Journal>;

Steward::Service journalService(const JournalHandle &journal, Bus *bus, const QString &file);
