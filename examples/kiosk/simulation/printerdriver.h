#pragma once

#include <QString>

// Stands in for a vendor's printer library, with the faults of one.
class PrinterDriver
{
public:
    void print(const QString &line) { m_paper = line; }
    // "crash" or "hang".
    void simulate(const QString &fault);

private:
    QString m_paper;
};
