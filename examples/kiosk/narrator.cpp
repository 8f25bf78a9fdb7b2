#include "narrator.h"

#include "services/bus.h"
#include "services/catalogue.h"

#include <QMetaEnum>
#include <QTime>

#include <cstdio>

using Steward::Controller;
using Steward::ServiceState;

namespace {

void print(const QString &line)
{
    std::puts(qPrintable(line));
    std::fflush(stdout);
}

template <class Enum>
QString nameOf(Enum value)
{
    return QMetaEnum::fromType<Enum>().valueToKey(static_cast<int>(value));
}

} // namespace

Narrator::Narrator(const Controller *controller, const Bus *bus, QObject *parent) : QObject(parent)
{
    connect(controller, &Controller::serviceChanged, this, &Narrator::serviceChanged);
    connect(controller, &Controller::stateChanged, this,
            [this](Controller::State state) { announce("kiosk: " + nameOf(state)); });
    connect(controller, &Controller::stopped, this, [](const Steward::Outcome &outcome) {
        if (outcome.error)
            std::fprintf(stderr, "kiosk: %s\n", qPrintable(outcome.error.message()));
    });
    connect(bus, &Bus::accepted, this, [](const Sale &sale) {
        print(QString("accepted sale %1: %2 %3 %4")
                  .arg(QString::number(sale.id), sale.barcode, sale.item, formatPrice(sale.cents)));
    });
}

void Narrator::serviceChanged(const Steward::ServiceInfo &info)
{
    // The signal also reports changes of health.
    if (m_states.value(info.name, ServiceState::Pending) == info.state)
        return;
    m_states.insert(info.name, info.state);

    QString what = info.name + ": " + nameOf(info.state);
    if (info.state == ServiceState::Backoff || info.state == ServiceState::Failed)
        what += " (" + info.error.message() + ')';
    else if (info.state == ServiceState::Waiting)
        what += " (for " + (info.blockedBy.isEmpty() ? info.dependsOn.join(", ") : info.blockedBy)
                + ')';
    else if (info.state == ServiceState::Off)
        what += " (until it is switched on)";
    announce(what);
}

void Narrator::announce(const QString &what)
{
    const QString line = QTime::currentTime().toString(u"HH:mm:ss.zzz ") + what;
    print(line);
    Q_EMIT transition(line);
}
