#pragma once

#include <QDataStream>
#include <QObject>
#include <QString>

struct Sale
{
    qint64 id = 0;
    QString barcode;
    QString item;
    int cents = 0;
};

// So that a sale can go to the printer's process.
inline QDataStream &operator<<(QDataStream &stream, const Sale &sale)
{
    return stream << sale.id << sale.barcode << sale.item << sale.cents;
}

inline QDataStream &operator>>(QDataStream &stream, Sale &sale)
{
    return stream >> sale.id >> sale.barcode >> sale.item >> sale.cents;
}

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
