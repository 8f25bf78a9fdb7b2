#pragma once

// Everything that a test of the public API needs.

#include "recorder.h"
#include "warnings.h"

#include <QDebug>
#include <QTest>

#define VERIFY_OK(...) QCOMPARE((__VA_ARGS__), Steward::Error())

// Lets QCOMPARE print Steward's values, which Qt 6.4 does not do by itself.
#define STEWARD_PRINT_IN_TESTS(Type)                                                               \
    template <>                                                                                    \
    inline char *QTest::toString(const Steward::Type &value)                                       \
    {                                                                                              \
        return qstrdup(qPrintable(QDebug::toString(value)));                                       \
    }

STEWARD_PRINT_IN_TESTS(Error)
STEWARD_PRINT_IN_TESTS(CheckResult)
STEWARD_PRINT_IN_TESTS(HealthReport)
STEWARD_PRINT_IN_TESTS(Outcome)
STEWARD_PRINT_IN_TESTS(ServiceEvent)
STEWARD_PRINT_IN_TESTS(ServiceInfo)
