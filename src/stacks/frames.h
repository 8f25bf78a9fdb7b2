#pragma once

#include "stacks/modules.h"

#include <QStringList>

#include <span>

namespace Steward::Stacks {

// The text of each call, and of those that were inlined there. Any thread. The first look-up in a
// process can take seconds.
QStringList framesOf(std::span<const Address> calls, const Modules &modules);

} // namespace Steward::Stacks
