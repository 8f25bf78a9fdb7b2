#include "kioskview.h"

#include "services/bus.h"
#include "services/catalogue.h"
#include "simulation/backoffice.h"
#include "simulation/cardreader.h"
#include "simulation/simulatedscanner.h"

#include <QVariantMap>

using namespace std::chrono_literals;

namespace {

constexpr qsizetype RowsKept = 30;

template <class T>
void addNewest(QList<T> &list, const std::type_identity_t<T> &newest)
{
    list.prepend(newest);
    if (list.size() > RowsKept)
        list.removeLast();
}

} // namespace

KioskView::KioskView(Steward::Controller *controller, Bus *bus, const PaymentsHandle &payments,
                     SimulatedScanner *scanner, CardReader *reader, BackOffice *backOffice,
                     QObject *parent)
    : QObject(parent),
      m_controller(controller),
      m_payments(payments),
      m_scanner(scanner),
      m_reader(reader),
      m_backOffice(backOffice)
{
    connect(bus, &Bus::accepted, this, &KioskView::addSale);
    connect(bus, &Bus::printed, this, [this] {
        ++m_printedCount;
        Q_EMIT printedCountChanged();
    });
    connect(this, &KioskView::printerFaultWanted, bus, &Bus::printerFaultWanted);
    connect(backOffice, &BackOffice::onlineChanged, this, &KioskView::onlineChanged);
    connect(backOffice, &BackOffice::received, this, [this] {
        ++m_uploadedCount;
        Q_EMIT uploadedCountChanged();
    });
    connect(reader, &CardReader::pluggedChanged, this, &KioskView::pluggedChanged);
    if (scanner)
        connect(scanner, &SimulatedScanner::pluggedChanged, this, &KioskView::pluggedChanged);
}

QString KioskView::takings() const
{
    return formatPrice(m_cents);
}

QString KioskView::due() const
{
    return formatPrice(m_cents - m_paidCents);
}

void KioskView::pay()
{
    const qint64 cents = m_cents - m_paidCents;
    const auto take = [cents](Payments &payments) { return payments.take(cents); };
    const auto show = [this, cents](const Steward::Result<void> &result) {
        m_isPaying = false;
        m_paidCents += result.error ? 0 : cents;
        m_paymentStatus = result.error ? tr("Not paid: %1").arg(result.error.message())
                                       : tr("Paid %1").arg(formatPrice(cents));
        Q_EMIT paymentChanged();
    };
    // Now or never: after an outage, the card at the reader may be the next shopper's.
    m_payments.tryCall(take, this, show, 90s);

    m_isPaying = true;
    m_paymentStatus = tr("Present your card for %1").arg(formatPrice(cents));
    Q_EMIT paymentChanged();
}

bool KioskView::isPlugged() const
{
    return !m_scanner || m_scanner->isPlugged();
}

void KioskView::setPlugged(bool plugged)
{
    if (m_scanner)
        m_scanner->setPlugged(plugged);
}

bool KioskView::isReaderPlugged() const
{
    return m_reader->isPlugged();
}

void KioskView::setReaderPlugged(bool plugged)
{
    m_reader->setPlugged(plugged);
}

bool KioskView::isOnline() const
{
    return m_backOffice->isOnline();
}

void KioskView::setOnline(bool online)
{
    m_backOffice->setOnline(online);
}

void KioskView::addActivity(const QString &line)
{
    addNewest(m_activity, line);
    Q_EMIT activityChanged();
}

void KioskView::addSale(const Sale &sale)
{
    addNewest(m_latestSales, QVariantMap{{"barcode", sale.barcode},
                                         {"item", sale.item},
                                         {"price", formatPrice(sale.cents)}});
    ++m_acceptedCount;
    m_cents += sale.cents;
    Q_EMIT salesChanged();
    Q_EMIT paymentChanged();
}
