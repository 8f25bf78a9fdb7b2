#pragma once

#include "systemd/announcer.h"

#include <memory>

namespace Steward::Private {

// Has the announcer begin the shutdown when the application quits, ahead of the application's own
// aboutToQuit slots. Those may be slow, and no ping is sent while they run. Safe on any thread.
void announceShutdownAtQuit(const std::shared_ptr<Announcer> &announcer);

} // namespace Steward::Private
