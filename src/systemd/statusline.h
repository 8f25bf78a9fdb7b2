#pragma once

#include <Steward/controller.h>

namespace Steward::Private {

// One line, of printable characters, that says what is wrong with a controller.
QString statusLine(const Controller &controller);

} // namespace Steward::Private
