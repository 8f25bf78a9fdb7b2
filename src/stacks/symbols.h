#pragma once

#include "stacks/modules.h"

#include <QString>

namespace Steward::Stacks {

// A place in the source. What the module's file does not tell is empty.
struct Place
{
    QString function;
    QString file;
    int line = 0;
};

// Any thread. Gives at least one place, and before it one for each call that was inlined there.
std::vector<Place> placesAt(Address address, const Module &module);

} // namespace Steward::Stacks
