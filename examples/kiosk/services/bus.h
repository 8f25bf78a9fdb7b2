#pragma once

#include <QObject>
#include <QString>

struct Sale
{
    qint64 id = 0;
    QString barcode;
    QString item;
    int cents = 0;
};

// Announces sales. It outlives the services, so its listeners connect once and hear every run.
class Bus : public QObject
{
    Q_OBJECT

Q_SIGNALS:
    // The sale is safe on disk.
    void accepted(const Sale &sale);
    void printed(qint64 saleId);
    // For the simulated driver: "crash" or "hang".
    void printerFaultWanted(const QString &fault);
};
