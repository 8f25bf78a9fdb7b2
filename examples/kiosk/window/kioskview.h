#pragma once

#include "services/payments.h"

#include <Steward/Controller>

#include <QStringList>
#include <QVariantList>
#include <QtQml/qqmlregistration.h>

class BackOffice;
class Bus;
class SimulatedScanner;
struct Sale;

// What the window shows, and what its buttons do.
class KioskView : public QObject
{
    Q_OBJECT
    QML_ELEMENT
    QML_UNCREATABLE("main() makes the only one")

    Q_PROPERTY(Steward::Controller *controller READ controller CONSTANT)
    Q_PROPERTY(QStringList activity MEMBER m_activity NOTIFY activityChanged)

    Q_PROPERTY(QVariantList latestSales MEMBER m_latestSales NOTIFY salesChanged)
    Q_PROPERTY(int acceptedCount MEMBER m_acceptedCount NOTIFY salesChanged)
    Q_PROPERTY(QString takings READ takings NOTIFY salesChanged)
    Q_PROPERTY(int printedCount MEMBER m_printedCount NOTIFY printedCountChanged)
    Q_PROPERTY(int uploadedCount MEMBER m_uploadedCount NOTIFY uploadedCountChanged)

    Q_PROPERTY(QString due READ due NOTIFY paymentChanged)
    Q_PROPERTY(bool canPay READ canPay NOTIFY paymentChanged)
    Q_PROPERTY(QString paymentStatus MEMBER m_paymentStatus NOTIFY paymentChanged)

    Q_PROPERTY(bool scannerIsSimulated READ scannerIsSimulated CONSTANT)
    Q_PROPERTY(bool plugged READ isPlugged WRITE setPlugged NOTIFY pluggedChanged)
    Q_PROPERTY(bool readerPlugged READ isReaderPlugged WRITE setReaderPlugged NOTIFY pluggedChanged)
    Q_PROPERTY(bool online READ isOnline WRITE setOnline NOTIFY onlineChanged)

public:
    // The scanner is null when a real one is in use.
    KioskView(Steward::Controller *controller, Bus *bus, const PaymentsHandle &payments,
              SimulatedScanner *scanner, CardReader *reader, BackOffice *backOffice,
              QObject *parent = nullptr);

    Steward::Controller *controller() const { return m_controller; }
    QString takings() const;

    QString due() const;
    bool canPay() const { return !m_isPaying && m_cents > m_paidCents; }
    Q_INVOKABLE void pay();

    bool scannerIsSimulated() const { return m_scanner != nullptr; }
    bool isPlugged() const;
    void setPlugged(bool plugged);
    bool isReaderPlugged() const;
    void setReaderPlugged(bool plugged);
    bool isOnline() const;
    void setOnline(bool online);

    void addActivity(const QString &line);

Q_SIGNALS:
    void activityChanged();
    void salesChanged();
    void paymentChanged();
    void printedCountChanged();
    void uploadedCountChanged();
    void pluggedChanged();
    void onlineChanged();
    void printerFaultWanted(const QString &fault);
    void freezeWanted();

private:
    void addSale(const Sale &sale);

    Steward::Controller *m_controller;
    PaymentsHandle m_payments;
    SimulatedScanner *m_scanner;
    CardReader *m_reader;
    BackOffice *m_backOffice;
    QStringList m_activity; // The newest first, like the sales.
    QVariantList m_latestSales;
    int m_acceptedCount = 0;
    int m_printedCount = 0;
    int m_uploadedCount = 0;
    qint64 m_cents = 0;
    qint64 m_paidCents = 0;
    bool m_isPaying = false;
    QString m_paymentStatus;
};
