#pragma once

// How calls reach whichever run of a service is live. Nothing here is for users.
/// \cond

#include <Steward/context.h>

namespace Steward::Detail {

// Work for a service's thread. Its functions are called with no lock held.
class Request
{
public:
    Request() = default;
    virtual ~Request() = default;
    Q_DISABLE_COPY_MOVE(Request)

    // On the service's thread, at most once. Keep `timeout` until the work has finished.
    virtual void begin(const Context &context, Context::Alarm timeout) = 0;
    // On any thread, at most once: in place of begin(), or when time runs out after it.
    virtual void giveUp(const Error &why) = 0;
};

class CallRoute;

STEWARD_CORE_EXPORT std::shared_ptr<CallRoute> makeCallRoute();
STEWARD_CORE_EXPORT void submit(CallRoute &route, const std::shared_ptr<Request> &request,
                                Duration timeout);

} // namespace Steward::Detail

/// \endcond
