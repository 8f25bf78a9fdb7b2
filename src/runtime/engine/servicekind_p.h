#pragma once

#include <Steward/servicekind.h>

namespace Steward {

namespace Detail {
class CallRoute;
class GroupRef;
} // namespace Detail

namespace Private {
class Nesting;
}

// What the engine has to know of a built-in kind of service.
struct ServiceKindPrivate
{
    static const ServiceKindPrivate *of(const Service *service)
    {
        return service && service->kind ? service->kind->d.get() : nullptr;
    }

    std::shared_ptr<Detail::CallRoute> route{}; // of a Handle
    std::weak_ptr<Private::Nesting> children{}; // of a Supervisor
    std::shared_ptr<Detail::GroupRef> supervisor{};
    bool stopsAtOnceOnFailure = false; // a helper process
};

} // namespace Steward
