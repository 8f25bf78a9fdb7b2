#pragma once

#include "values/remote.h"
#include "values/servicekind_p.h"

#include <Steward/detail/work.h>

namespace Steward::Detail {

// What the built-in kinds of service need of the engine, beyond what any other kind has.

std::shared_ptr<CallRoute> makeCallRoute();
// Whether a probe of that run has gone unanswered for longer than its timeout.
bool seemsHung(const Context &context);

// These are for the run's thread.
// Refused while another service's run is using that route.
Error claimRoute(const Context &context, CallRoute &route);
// The object that the Handle's work is given.
void setWorker(const Context &context, QObject *worker);
QObject *workerOf(const Context &context);
// Null unless that object stands in for a Worker in a child process.
RemoteWorker *remoteOf(const Context &context);
// Whether no callback is under way there. False on any other thread.
bool isBetweenCallbacks(const Context &context);
// As its Worker is deleted ahead of time. Destroys the suspended tasks.
void dropTasks(const Context &context);

// Like Context::post(), for a function that is no work: it is not counted, and may be dropped.
bool postQuietly(const Context &context, std::function<void()> function);
// A channel for one connection of the route's Handle. With no route, it always queues.
std::pair<std::shared_ptr<Channel>, QMetaObject::Connection>
connectChannel(CallRoute *route, const QObject *receiver, std::shared_ptr<void> slot);

} // namespace Steward::Detail
