#pragma once

namespace Steward::Private {

// Qt writes plain lines, which the journal all takes for information. From now on each has the
// priority of its message. Does nothing if the application has a message handler of its own.
void logWithPriorities();

} // namespace Steward::Private
