#pragma once

#include "api/servicegroup_p.h"

#include <Steward/controller.h>

namespace Steward {

class ControllerPrivate final : public ServiceGroupPrivate
{
public:
    explicit ControllerPrivate(const ControllerOptions &options);

    static const ControllerPrivate &of(const Controller &controller)
    {
        return static_cast<const ControllerPrivate &>(ServiceGroupPrivate::of(controller));
    }

    void announce(ServiceGroup *q, const Private::Notice &notice) const override;

    const Private::Engine::StartOptions startOptions;
    mutable std::atomic<bool> stopsOnQuit; // exec() sets it
};

} // namespace Steward
