#pragma once

#include "bus.h"
#include "catalogue.h"
#include "simulation/printerdriver.h"

#include <Steward/Worker>

// Prints a receipt for each sale. The driver may crash or hang, so it runs in a child process.
class Printer : public Steward::Worker
{
    Q_OBJECT

public:
    void print(const Sale &sale)
    {
        m_driver.print(sale.item + ' ' + formatPrice(sale.cents));
        Q_EMIT printed(sale.id);
    }

    void simulate(const QString &fault) { m_driver.simulate(fault); }

Q_SIGNALS:
    void printed(qint64 saleId);

private:
    PrinterDriver m_driver;
};

Steward::Service printerService(Bus *bus);
