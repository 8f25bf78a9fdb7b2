#pragma once

#include "runtime/engine.h"

namespace Steward::Private {

// Once the application object is gone no thread receives queued calls, so a running engine is
// stopped, and waited for, as that object is destroyed.
void stopWithApplication(const std::shared_ptr<Engine> &engine);

} // namespace Steward::Private
