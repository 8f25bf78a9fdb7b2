#pragma once

#include <Steward/servicekind.h>

namespace Steward {

namespace Detail {
class CallRoute;
class GroupRef;
class RemoteSupervisor;
} // namespace Detail

namespace Private {
class Nesting;
}

// What the engine has to know of a built-in kind of service. Its functions are called with no lock
// held, on any thread.
struct ServiceKindPrivate
{
    static const ServiceKindPrivate *of(const Service *service)
    {
        return service && service->kind ? service->kind->d.get() : nullptr;
    }

    std::shared_ptr<Detail::CallRoute> route{}; // of a Handle
    std::weak_ptr<Private::Nesting> children{}; // of a Supervisor
    std::shared_ptr<Detail::GroupRef> supervisor{};
    bool stopsAtOnceOnFailure = false; // a helper process, which does not wait for its dependants
    bool hasRemoteWorker = false; // in a child process, which can be killed
    Detail::RemoteSupervisor *host = nullptr; // in that child; it is never destroyed
    // After each change of its ServiceInfo, other than progress.
    std::function<void()> changed{};
    // As the service is added, which it may refuse, and once it has no more runs.
    std::function<Error(const Service &)> join{};
    std::function<void()> leave{};
};

// For a kind that builds on another built-in one.
inline void editKind(Service &service, const std::function<void(ServiceKindPrivate &)> &edit)
{
    ServiceKind kind = *service.kind;
    ServiceKindPrivate builtIn = *kind.d;
    edit(builtIn);
    kind.d = std::make_shared<const ServiceKindPrivate>(std::move(builtIn));
    service.kind = std::make_shared<const ServiceKind>(std::move(kind));
}

} // namespace Steward
