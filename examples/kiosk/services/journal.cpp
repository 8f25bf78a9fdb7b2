#include "journal.h"

#include "bus.h"
#include "catalogue.h"
#include "database.h"

#include <QPointer>
#include <QScopeGuard>
#include <QTimer>

using namespace std::chrono_literals;

namespace {

class Journal : public QObject
{
public:
    Journal(const Steward::Context &context, Bus *bus) : QObject(context.scope()), m_bus(bus)
    {
        // Whatever arrives during one commit shares the next, so a slow disk builds no backlog.
        m_commitSoon.setSingleShot(true);
        connect(&m_commitSoon, &QTimer::timeout, this, context.guard([this] { commit(); }));
    }

    Steward::Error open(const QString &file)
    {
        if (Steward::Error error = m_database.open(file))
            return error;
        m_database.execute("CREATE TABLE IF NOT EXISTS sales (id INTEGER PRIMARY KEY, "
                           "barcode TEXT NOT NULL, item TEXT NOT NULL, cents INTEGER NOT NULL, "
                           "uploaded INTEGER NOT NULL DEFAULT 0)");
        m_database.execute("CREATE INDEX IF NOT EXISTS unsent ON sales (id) WHERE uploaded = 0");

        connect(m_bus, &Bus::scanned, this, [this](const QString &barcode) {
            const Product product = findProduct(barcode);
            m_queue.append({0, barcode, product.name.toString(), product.cents});
            m_commitSoon.start();
        });
        connect(m_bus, &Bus::uploaded, this, [this](qint64 saleId) {
            m_lastUploaded = saleId;
            m_commitSoon.start();
        });
        return {};
    }

    void commit()
    {
        m_database.execute("BEGIN IMMEDIATE");
        auto rollBack = qScopeGuard([this] { m_database.rollBack(); });
        for (Sale &sale : m_queue) {
            const QSqlQuery insert =
                m_database.execute("INSERT INTO sales (barcode, item, cents) VALUES (?, ?, ?)",
                                   {sale.barcode, sale.item, sale.cents});
            sale.id = insert.lastInsertId().toLongLong();
        }
        m_database.execute("UPDATE sales SET uploaded = 1 WHERE uploaded = 0 AND id <= ?",
                           {m_lastUploaded});
        m_database.execute("COMMIT");
        rollBack.dismiss();

        const QList<Sale> committed = std::exchange(m_queue, {});
        for (const Sale &sale : committed)
            Q_EMIT m_bus->accepted(sale);
    }

private:
    Bus *m_bus;
    Database m_database;
    QList<Sale> m_queue;
    qint64 m_lastUploaded = 0;
    QTimer m_commitSoon;
};

} // namespace

Steward::Service journalService(Bus *bus, const QString &databaseFile)
{
    const auto journal = std::make_shared<QPointer<Journal>>();
    const auto start = [=](const Steward::Context &context) {
        *journal = new Journal(context, bus);
        return (*journal)->open(databaseFile);
    };
    // Steward delivers the scans that wait on this thread first, so this drains them all.
    const auto stop = [=](QDeadlineTimer) {
        (*journal)->commit();
        return Steward::Error();
    };
    return {
        .name = "journal",
        .start = start,
        .stop = stop,
        .restartPolicy = {.maxRestarts = 3, .initialBackoff = 250ms},
        .importance = Steward::Importance::Critical, // A kiosk that cannot record must not sell.
    };
}
