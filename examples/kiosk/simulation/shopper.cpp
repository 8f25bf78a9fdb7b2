#include "shopper.h"

#include "cardreader.h"
#include "services/bus.h"
#include "services/catalogue.h"
#include "simulatedscanner.h"

#include <QRandomGenerator>
#include <QTimer>

using namespace std::chrono_literals;

void startShopping(SimulatedScanner *scanner, std::chrono::milliseconds interval)
{
    auto *timer = new QTimer(scanner);
    QObject::connect(timer, &QTimer::timeout, scanner, [scanner] {
        const quint32 choice = QRandomGenerator::global()->bounded(quint32(Catalogue.size()));
        scanner->scan(Catalogue.at(choice).barcode.toString());
    });
    timer->start(interval);
}

void payWhenAsked(CardReader *reader)
{
    auto *timer = new QTimer(reader);
    timer->setSingleShot(true);
    timer->callOnTimeout(reader, &CardReader::presentCard);
    QObject::connect(reader, &CardReader::cardWanted, timer, [timer] { timer->start(3s); });
}

void tripOverCableOnce(SimulatedScanner *scanner, Bus *bus)
{
    const auto unplug = [scanner] {
        scanner->setPlugged(false);
        QTimer::singleShot(1s, scanner, [scanner] { scanner->setPlugged(true); });
    };
    QObject::connect(bus, &Bus::accepted, scanner, [scanner, unplug, isFirstSale = true]() mutable {
        if (std::exchange(isFirstSale, false))
            QTimer::singleShot(750ms, scanner, unplug);
    });
}
