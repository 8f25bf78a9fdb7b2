#pragma once

#include "machine/group/machine.h"

namespace Steward::Private {

// Each gives success if it is ready, an error if it is not coming, and otherwise nothing.
std::optional<Error> readinessOf(const ServiceMachine &service);
std::optional<Error> readinessOf(const Machine &machine, const QString &service);
std::optional<Error> readinessOf(const Machine &machine);

// The two halves of that last one, which seldom need a look at every service.
bool isGroupReady(const Machine &machine);
// Success, unless the group will not be ready because that service is not coming.
Error groupErrorFrom(const ServiceMachine &service);

} // namespace Steward::Private
