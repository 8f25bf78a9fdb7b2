#pragma once

// Small services and callbacks to build tests from, and short ways to read a controller.

#include "sharedstate.h"
#include "waiting.h"

#include <Steward/Controller>
#include <Steward/ServiceKind>

#include <QMetaEnum>

#include <stdexcept>

namespace Testing {

using namespace Steward;

template <class Enum>
QString nameOf(Enum value)
{
    return QMetaEnum::fromType<Enum>().valueToKey(int(value));
}

/// A callback of any signature that returns \a result.
template <class Result = Error>
auto returns(Result result = {})
{
    return [result](const auto &...) { return result; };
}

/// A callback of any signature that throws `std::runtime_error("boom")`.
template <class Result = Error>
auto throws()
{
    return [](const auto &...) -> Result { throw std::runtime_error("boom"); };
}

/// A callback of any signature that is stuck until \a gate opens, and then succeeds.
template <class Result = Error>
auto blocksAt(const Gate &gate)
{
    return [gate](const auto &...) {
        gate.pass();
        return Result();
    };
}

/// A `start` or `run` that returns \a result once it is cancelled.
inline auto untilCancelled(const Error &result = {})
{
    return [result](const Context &context) {
        context.sleep(Duration::max());
        return result;
    };
}

/// A `start` that fails \a times times and then succeeds.
inline auto failsAtFirst(int times, const Counter &runs = {})
{
    return [=](const Context &) { return runs.next() <= times ? Error("not yet") : Error(); };
}

/// A `start` that hands its context to the test.
inline auto sharesContext(const Shared<Context> &shared)
{
    return [shared](const Context &context) {
        shared.set(context);
        return Error();
    };
}

/// A `stop` that hands its deadline to the test.
inline auto recordsDeadline(const Shared<QDeadlineTimer> &shared)
{
    return [shared](QDeadlineTimer deadline) {
        shared.set(deadline);
        return Error();
    };
}

/// A probe or check whose answer the test sets.
inline auto answers(const Shared<CheckResult> &answer, const Counter &calls = {})
{
    return [=](const auto &...) {
        calls.next();
        return answer.get();
    };
}

/// Queues \a function to the thread of \a receiver.
template <class F>
void post(QObject *receiver, F function, Qt::ConnectionType type = Qt::QueuedConnection)
{
    QMetaObject::invokeMethod(receiver, std::move(function), type);
}

/// A `start` that succeeds, and then calls \a function with the context from the event loop.
template <class F>
auto startsThen(F function)
{
    return [function](const Context &context) {
        post(context.scope(), [=] { function(context); });
        return Error();
    };
}

/// A `start` that succeeds, after which the run fails.
inline auto startsThenFails(const Error &error = Error("broken"))
{
    return startsThen([error](const Context &context) { context.fail(error); });
}

inline Service idle(const QString &name)
{
    return {.name = name, .start = returns()};
}

inline RestartPolicy retry(int maxRestarts, Duration backoff = 0ms)
{
    return {.maxRestarts = maxRestarts, .initialBackoff = backoff, .maxBackoff = backoff};
}

/// The `start` that does the service's work, to be wrapped: that of its kind, if it has one.
inline std::function<Error(Context)> &mainStartOf(Service &service)
{
    if (!service.kind)
        return service.start;
    const auto kind = std::make_shared<ServiceKind>(*service.kind);
    service.kind = kind;
    return kind->start;
}

/// Logs "<name> start", "<name> run" and "<name> stop" as each callback begins, and
/// "<name> deleted" when the run's scope goes.
inline Service traced(Service service, const Log &log)
{
    const auto note = [log, name = service.name](const char *step) { log.add(name + ' ' + step); };
    service.start = [note, start = service.start](const Context &context) {
        note("start");
        QObject::connect(context.scope(), &QObject::destroyed, [note] { note("deleted"); });
        return start ? start(context) : Error();
    };
    service.stop = [note, stop = service.stop](QDeadlineTimer deadline) {
        note("stop");
        return stop ? stop(deadline) : Error();
    };
    if (service.run) {
        service.run = [note, run = service.run](const Context &context) {
            note("run");
            return run(context);
        };
    }
    return service;
}

inline Error addAll(Controller &controller, const std::vector<Service> &services)
{
    for (const Service &service : services) {
        if (Error error = controller.addService(service))
            return error;
    }
    return {};
}

/// Adds \a services and starts the controller.
inline Error launch(Controller &controller, const std::vector<Service> &services)
{
    const Error error = addAll(controller, services);
    return error ? error : controller.start();
}

/// As launch(), and then waits until every service is Running.
inline Error bringUp(Controller &controller, const std::vector<Service> &services)
{
    if (Error error = launch(controller, services))
        return error;
    const auto allRunning = [&] {
        const QList<ServiceInfo> infos = controller.services();
        return std::all_of(infos.begin(), infos.end(), [](const ServiceInfo &info) {
            return info.state == ServiceState::Running;
        });
    };
    return blockUntil(allRunning) ? Error() : Error("not every service came up");
}

/// Waits for a shutdown that something else begins.
inline Outcome awaitOutcome(Controller &controller)
{
    if (!controller.waitForStopped(QDeadlineTimer(Patience)))
        return {.error = Error("the controller did not stop")};
    return controller.outcome().value_or(Outcome{.error = Error("there is no outcome")});
}

inline Outcome shutDown(Controller &controller)
{
    controller.stop();
    return awaitOutcome(controller);
}

/// \a owner is a Controller or a Supervisor.
ServiceInfo infoOf(const auto &owner, const QString &name)
{
    return owner.serviceInfo(name).value_or(ServiceInfo());
}

ServiceState stateOf(const auto &owner, const QString &name)
{
    return infoOf(owner, name).state;
}

/// For example "db Failure, pump Timeout abandoned".
inline QString unfinishedOf(const Outcome &outcome)
{
    QStringList lines;
    for (const UnfinishedService &entry : outcome.unfinished) {
        lines.append(entry.service + ' ' + nameOf(entry.error.kind())
                     + (entry.abandoned ? " abandoned" : ""));
    }
    return lines.join(", ");
}

/// For example "healthy: db Ok, disk Degraded".
inline QString summaryOf(const HealthReport &report)
{
    QStringList lines;
    for (const HealthEntry &entry : report.entries)
        lines.append(entry.name + ' ' + nameOf(entry.health));
    return (report.healthy ? "healthy: " : "unhealthy: ") + lines.join(", ");
}

/// Polls everything, and waits for the answers without delivering events.
inline bool refresh(Controller &controller)
{
    const QFuture<void> future = controller.refreshHealth();
    return blockUntil([&] { return future.isFinished(); });
}

} // namespace Testing
