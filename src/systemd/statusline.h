#pragma once

#include <Steward/controller.h>

namespace Steward::Private {

enum class Progress { Hidden, Shown };

// One line, of printable characters, that says what is wrong with a controller.
QString statusLine(const Controller &controller, Progress progress);

} // namespace Steward::Private
