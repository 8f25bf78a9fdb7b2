#pragma once

#include <QVariant>

namespace Steward {

// Whether a value can go to another thread: it holds no pointer, as far as Qt can see into it.
bool isSelfContained(const QVariant &value);

} // namespace Steward
