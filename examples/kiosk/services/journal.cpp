#include "journal.h"

#include "catalogue.h"

#include <QScopeGuard>

using namespace std::chrono_literals;

// If the disk never recovered, the log is the last place for these.
PendingSales::~PendingSales()
{
    for (const Sale &sale : std::as_const(sales))
        qWarning("journal: the sale of %s was never stored", qPrintable(sale.barcode));
}

Steward::Error Journal::start(Steward::Context context)
{
    if (Steward::Error error = m_database.open(m_file))
        return error;
    m_database.execute("CREATE TABLE IF NOT EXISTS sales (id INTEGER PRIMARY KEY, "
                       "barcode TEXT NOT NULL, item TEXT NOT NULL, cents INTEGER NOT NULL, "
                       "uploaded INTEGER NOT NULL DEFAULT 0)");
    m_database.execute("CREATE INDEX IF NOT EXISTS unsent ON sales (id) WHERE uploaded = 0");
    m_database.execute("CREATE TABLE IF NOT EXISTS payments (id INTEGER PRIMARY KEY, "
                       "cents INTEGER NOT NULL)");

    // Whatever arrives during one commit shares the next, so a slow disk builds no backlog.
    m_commitSoon.setSingleShot(true);
    m_commitSoon.callOnTimeout(this, context.guard([this] { commit(); }));
    if (!m_pending->sales.isEmpty())
        m_commitSoon.start();
    return {};
}

Steward::Error Journal::stop(QDeadlineTimer)
{
    commit(); // Steward has run the posts that waited, so this saves them all.
    return {};
}

void Journal::record(const QString &barcode)
{
    const Product product = findProduct(barcode);
    m_pending->sales.append({0, barcode, product.name.toString(), product.cents});
    m_commitSoon.start();
}

void Journal::recordPayment(qint64 cents)
{
    m_database.execute("INSERT INTO payments (cents) VALUES (?)", {cents});
}

void Journal::markUploadedThrough(qint64 saleId)
{
    m_lastUploaded = saleId;
    m_commitSoon.start();
}

void Journal::commit()
{
    m_database.execute("BEGIN IMMEDIATE");
    auto rollBack = qScopeGuard([this] { m_database.rollBack(); });
    for (Sale &sale : m_pending->sales) {
        const QSqlQuery insert =
            m_database.execute("INSERT INTO sales (barcode, item, cents) VALUES (?, ?, ?)",
                               {sale.barcode, sale.item, sale.cents});
        sale.id = insert.lastInsertId().toLongLong();
    }
    m_database.execute("UPDATE sales SET uploaded = 1 WHERE uploaded = 0 AND id <= ?",
                       {m_lastUploaded});
    m_database.execute("COMMIT");
    rollBack.dismiss();

    const QList<Sale> committed = std::exchange(m_pending->sales, {});
    for (const Sale &sale : committed)
        Q_EMIT m_bus->accepted(sale);
}

Steward::Service journalService(const JournalHandle &journal, Bus *bus, const QString &file)
{
    const auto pending = std::make_shared<PendingSales>();
    auto service = journal.service(
        "journal", [=] { return std::make_unique<Journal>(bus, file, pending.get()); });
    service.restartPolicy = {.maxRestarts = 3, .initialBackoff = 250ms};
    service.importance = Steward::Importance::Critical; // A kiosk that cannot record must not sell.
    return service;
}
