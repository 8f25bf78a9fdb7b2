#include "printerdriver.h"

#include <QThread>

void PrinterDriver::simulate(const QString &fault)
{
    if (fault == "crash")
        qFatal("assertion failed: the print head is off its rail");
    while (fault == "hang")
        QThread::sleep(3'600);
}
