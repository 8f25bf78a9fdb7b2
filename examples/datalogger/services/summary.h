#pragma once

#include "database.h"

#include <QTimer>

// Brings each sensor's totals up to date: when it starts, twice a second, and when it stops.
class Summary : public Steward::Worker
{
    Q_OBJECT

public:
    explicit Summary(const DatabaseHandle &database) : m_database(database) { }

    Steward::Error start(Steward::Context context) override;
    Steward::Error stop(QDeadlineTimer deadline) override;

Q_SIGNALS:
    void updated(const QList<SensorTotal> &totals);

private:
    Steward::Error update();

    DatabaseHandle m_database;
    QTimer m_timer{this};
};
