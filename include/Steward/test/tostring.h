#pragma once

// Lets QCOMPARE print Steward's values, which Qt 6.4 does not do by itself.

#include <Steward/checkresult.h>
#include <Steward/healthreport.h>
#include <Steward/outcome.h>
#include <Steward/restartpolicy.h>
#include <Steward/result.h>
#include <Steward/serviceevent.h>
#include <Steward/serviceinfo.h>

#include <QtCore/QDebug>
#include <QtTest/QTest>

/// \cond
#define STEWARD_PRINT_IN_TESTS(Type)                                                               \
    template <>                                                                                    \
    inline char *QTest::toString(const Steward::Type &value)                                       \
    {                                                                                              \
        return qstrdup(qUtf8Printable(QDebug::toString(value)));                                   \
    }

STEWARD_PRINT_IN_TESTS(CheckResult)
STEWARD_PRINT_IN_TESTS(Error)
STEWARD_PRINT_IN_TESTS(HealthEntry)
STEWARD_PRINT_IN_TESTS(HealthReport)
STEWARD_PRINT_IN_TESTS(HistoryEntry)
STEWARD_PRINT_IN_TESTS(Outcome)
STEWARD_PRINT_IN_TESTS(RestartPolicy)
STEWARD_PRINT_IN_TESTS(ServiceEvent)
STEWARD_PRINT_IN_TESTS(ServiceInfo)
STEWARD_PRINT_IN_TESTS(UnfinishedService)

#undef STEWARD_PRINT_IN_TESTS

// A template cannot be a specialization. QCOMPARE finds this one beside its argument.
namespace Steward {

template <class T>
char *toString(const Result<T> &result)
{
    QByteArray text = result.error ? QDebug::toString(result.error).toUtf8() : QByteArray();
    if constexpr (!std::is_void_v<T>) {
        if (result.value) {
            using QTest::toString;
            const std::unique_ptr<char[]> value(toString(*result.value));
            text += value ? value.get() : "a value";
        }
    }
    return qstrdup(QByteArray("Result(" + text + ')').constData());
}

} // namespace Steward

namespace QTest {
using Steward::toString; // NOLINT(misc-unused-using-decls)
}
/// \endcond
