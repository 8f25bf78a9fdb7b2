#pragma once

#include "machine/group/machine.h"

namespace Steward::Private {

// Each gives success if it is ready, an error if it is not coming, and otherwise nothing.
std::optional<Error> readinessOf(const ServiceMachine &service);
std::optional<Error> readinessOf(const Machine &machine, const QString &service);
std::optional<Error> readinessOf(const Machine &machine);

} // namespace Steward::Private
