#pragma once

#include "runtime/engine/transaction.h"

// How a Handle's calls get from the CallTable to a run, or back to their callers.

namespace Steward::Private {

// With no lock held: accepts a call for the service, or gives Unavailable. Without `mayWait`, only
// a Running service accepts it.
Error submitCall(Engine &engine, ServiceId id, const std::shared_ptr<Detail::Request> &request,
                 Duration timeout, bool mayWait);

// The run's `start` has succeeded, so it takes the calls that have waited for it.
void passCallsToNewRun(Transaction &transaction, RunDriver &driver);
// Gives up on the calls whose timeouts are due by that awake time. Never means that they are
// abandoned.
void expireCalls(Transaction &transaction, Instant upTo);
// If the service's next run waits for its dependants to end, one of them may be blocked on a call
// that waits for that run. Gives up on the calls of callers that are soon found still ending.
void releaseEndingCallersSoon(Transaction &transaction, ServiceId id);
// Gives up on the calls that wait for the service.
void dropCalls(Transaction &transaction, ServiceId id);

} // namespace Steward::Private
