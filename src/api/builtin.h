#pragma once

#include <Steward/detail/work.h>
#include <Steward/servicekind.h>

namespace Steward::Detail {

// What the built-in kinds of service need of the engine, beyond what any other kind has.

// Gives the service a queue for the work of the route's Handle.
ServiceKind takingCalls(ServiceKind kind, std::shared_ptr<CallRoute> route);
// If a run fails, its `stop` does not wait for the dependants.
ServiceKind stoppingAtOnceOnFailure(ServiceKind kind);

// These are for the run's thread.
// Refused while another service's run is using that route.
Error claimRoute(const Context &context, CallRoute &route);
// The object that the Handle's work is given.
void setWorker(const Context &context, QObject *worker);
QObject *workerOf(const Context &context);
// As its Worker is deleted ahead of time. Destroys the suspended tasks.
void dropTasks(const Context &context);

// Like Context::post(), for a function that is no work: it is not counted, and may be dropped.
bool postQuietly(const Context &context, std::function<void()> function);
// A channel for one connection of the route's Handle.
std::pair<std::shared_ptr<Channel>, QMetaObject::Connection>
connectChannel(CallRoute &route, const QObject *receiver, std::shared_ptr<void> slot);

} // namespace Steward::Detail
