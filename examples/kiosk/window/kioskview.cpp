#include "kioskview.h"

#include "services/bus.h"
#include "services/catalogue.h"
#include "simulation/backoffice.h"
#include "simulation/simulatedscanner.h"

#include <QVariantMap>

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

KioskView::KioskView(Steward::Controller *controller, Bus *bus, SimulatedScanner *scanner,
                     BackOffice *backOffice, QObject *parent)
    : QObject(parent),
      m_controller(controller),
      m_scanner(scanner),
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
    if (scanner)
        connect(scanner, &SimulatedScanner::pluggedChanged, this, &KioskView::pluggedChanged);
}

QString KioskView::takings() const
{
    return formatPrice(m_cents);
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
}
