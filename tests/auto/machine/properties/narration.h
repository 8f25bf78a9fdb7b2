#pragma once

// Words for a counterexample.

#include "scenario.h"

#include "machine/effect.h"

#include <QMetaEnum>

namespace Testing {

template <class Enum>
QString nameOf(Enum value)
{
    return QMetaEnum::fromType<Enum>().valueToKey(int(value));
}

QString describe(ProbeKind kind);
QString describe(const Error &error);
/// The options, and a line for each service and check.
QStringList describeSettings(const Scenario &scenario);
/// Empty for an effect that is not worth a line.
QString describe(const Effect &effect, const std::function<QString(ServiceId)> &serviceName);

} // namespace Testing
