#pragma once

#include "database.h"

// Brings each sensor's totals up to date. It is a plain QObject: the Logger makes it a service.
class Summary : public QObject
{
    Q_OBJECT

public:
    explicit Summary(const DatabaseHandle &database) : m_database(database) { }

    Steward::Error update();

Q_SIGNALS:
    void updated(const QList<SensorTotal> &totals);

private:
    DatabaseHandle m_database;
};
