#pragma once

#include "runtime/engine.h"

#include <Steward/controller.h>

namespace Steward {

class ControllerPrivate
{
public:
    ControllerPrivate(Controller *q, const ControllerOptions &options);

    static ControllerPrivate &of(const Controller &controller) { return *controller.d; }
    // exec() sees to the application's quitting itself.
    enum class OnQuit { AsConfigured, LeaveToCaller };
    Error start(OnQuit onQuit);

    Controller *const q;
    const ControllerOptions options;
    const std::shared_ptr<Private::Engine> engine;

private:
    static void announce(Controller *q, const Private::Notice &notice);
};

} // namespace Steward
