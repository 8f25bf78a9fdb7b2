#pragma once

#include "runtime/engine/log.h"

#include <Steward/detail/callroute.h>

namespace Steward::Private {
class Engine;
class Run;
} // namespace Steward::Private

namespace Steward::Detail {

// Leads a Handle's calls to the engine that has its service. Safe on any thread. Its lock may be
// taken under an engine's.
class CallRoute
{
public:
    // From when the service is added until it is removed. A Service may be added more than once.
    void link(std::weak_ptr<Private::Engine> engine, Private::ServiceId service);
    void unlink(const Private::Engine *engine, Private::ServiceId service);
    // As a run begins. Refused while another service's run is using this route.
    Error claim(const std::shared_ptr<Private::Run> &run);

    void submit(const std::shared_ptr<Request> &request, Duration timeout);
    // With no lock held: logs that the call never ran, and tells its caller.
    void refuse(Request &request, const Error &why);

private:
    struct Link
    {
        std::weak_ptr<Private::Engine> engine;
        const Private::Engine *address;
        Private::ServiceId service;
    };
    using Links = std::vector<Link>;

    Error offer(const std::shared_ptr<Request> &request, Duration timeout);

    std::mutex m_mutex; // guards everything below
    std::shared_ptr<const Links> m_links = std::make_shared<Links>(); // replaced, never changed
    std::weak_ptr<Private::Run> m_user;
    Private::LogShare m_logShare;
};

} // namespace Steward::Detail
