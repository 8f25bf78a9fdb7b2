#pragma once

#include "scenario.h"

#include <rapidcheck/Gen.h>

namespace Testing {

/// Valid scenarios, which shrink toward fewer steps and toward default settings.
rc::Gen<Scenario> scenarios();

} // namespace Testing
