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

// How the services talk. It outlives them all, so each run connects to it afresh and nobody holds
// a pointer to an object that a restart would delete. Any thread may emit its signals.
class Bus : public QObject
{
    Q_OBJECT

Q_SIGNALS:
    void scanned(const QString &barcode);
    // The sale is safe on disk.
    void accepted(const Sale &sale);
    // The back office has every sale up to this one.
    void uploaded(qint64 saleId);
};
