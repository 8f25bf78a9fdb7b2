#pragma once

// What Steward::Isolated needs of the engines of a host and its child.

#include "values/remote.h"

#include <Steward/checkresult.h>

namespace Steward::Detail {

// In either, on the run's thread. Offers or begins the work that waits, without being woken for it.
STEWARD_CORE_EXPORT void executeWork(const Context &context);

// The same. Calls the function as soon as no callback is under way.
STEWARD_CORE_EXPORT void inTurn(const Context &context, const std::function<void()> &function);

// In the host, on the run's thread.

// False once the connection of a signal has ended.
STEWARD_CORE_EXPORT bool isOpen(const Channel &channel);

// From now on the Handle's work and the probes go to `remote`. `stack` is for any thread.
STEWARD_CORE_EXPORT void delegateTo(const Context &context, RemoteWorker *remote,
                                    std::shared_ptr<TicketGate> gate,
                                    std::shared_ptr<const Activity> activity,
                                    std::function<QStringList()> stack);
// Its process has ended. Gives the work that had begun, which is cut short and wants an answer.
STEWARD_CORE_EXPORT std::vector<std::shared_ptr<Work>> endDelegation(const Context &context);
// Takes back the work that has not begun. It is offered afresh if the run still executes work.
STEWARD_CORE_EXPORT void recallWork(const Context &context);
STEWARD_CORE_EXPORT void noteRepeat(const Context &context, std::size_t key, RepeatNews news);
STEWARD_CORE_EXPORT bool isRunning(const Context &context);
// False if the run has failed, or a dependency has. Work that waits is then not for this run.
STEWARD_CORE_EXPORT bool isSound(const Context &context);
STEWARD_CORE_EXPORT bool isOpen(const Context &context, WorkTicket ticket);
// These two give null for a ticket that is not open.
STEWARD_CORE_EXPORT std::shared_ptr<Work> begunWork(const Context &context, WorkTicket ticket);
STEWARD_CORE_EXPORT std::shared_ptr<Work> finishWork(const Context &context, WorkTicket ticket,
                                                     bool isCutShort);
// "a call to 'modem' (Modem::dial)", or nothing.
STEWARD_CORE_EXPORT QString describe(const Activity &activity, const QString &service);

// In the child, on any thread but for the first.

// On the run's thread. Keeps `activity` up to date, and leaves the log to the host.
STEWARD_CORE_EXPORT void reportToHost(const Context &context, Activity *activity);
STEWARD_CORE_EXPORT void drain(const Context &context);
// The run goes on executing work.
STEWARD_CORE_EXPORT void cancel(const Context &context, Context::CancelReason reason);
// Stops the Worker and deletes it, and waits for no work.
STEWARD_CORE_EXPORT void end(const Context &context);
// Calls the Worker's probe ahead of the work that waits, once no callback is under way.
STEWARD_CORE_EXPORT void
probe(const Context &context, Private::ProbeKind kind,
      std::function<void(const CheckResult &result, const Error &thrown)> answered);

} // namespace Steward::Detail
