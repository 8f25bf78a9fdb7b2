#pragma once

#include <Steward/Handle>

#include <QSqlDatabase>

class QSqlError;

struct Sample
{
    QString id; // The server's, which begins with the time in milliseconds.
    QString sensor;
    QString value;
};

struct SensorTotal
{
    QString sensor;
    qint64 count = 0;
    QString latest;
};

// Owns the SQLite connection. Any error fails its run, so the next run opens the file afresh.
class Database : public Steward::Worker
{
public:
    explicit Database(const QString &file);
    ~Database() override;

    Steward::Error start(Steward::Context context) override;

    // Success means that all are on disk. A sample that is there already is skipped.
    Steward::Error insert(const QList<Sample> &samples);
    // Adds the samples since the last call to the totals.
    Steward::Error updateTotals();
    QList<SensorTotal> totals();

private:
    Steward::Error fail(const QString &what, const QSqlError &cause);

    QSqlDatabase m_connection;
};

using DatabaseHandle = Steward::Handle<Database>;
