#pragma once

// Data rows of the form "this happens, and the log must be exactly that".

#include "driver.h"

#include <QTest>

namespace Testing {

struct Row
{
    GroupSpec options{};
    std::function<void(Driver &)> play{};
    QString topics{};
    QStringList log{};
};

inline void addRow(const char *description, const Row &row)
{
    QTest::newRow(description) << row;
}

inline void checkRow()
{
    QFETCH(const Row, row);
    Driver driver(row.options);
    row.play(driver);
    const QStringList log = driver.log(row.topics);
    QVERIFY2(log == row.log,
             qPrintable("\nActual:\n" + log.join('\n') + "\nExpected:\n" + row.log.join('\n')));
}

inline const Attempt Lives{};

inline Attempt cannotStart(Error::Kind kind = Error::Kind::Failure)
{
    return {.startError = Error(kind, "no device")};
}

/// Starts one service, "a", and lets time pass.
inline std::function<void(Driver &)> alone(ServiceSpec spec, const QList<Attempt> &attempts,
                                           Duration until = 1h)
{
    spec.name = "a";
    return [=](Driver &driver) {
        driver.add(spec, attempts);
        driver.start();
        driver.runUntil(until);
    };
}

} // namespace Testing
