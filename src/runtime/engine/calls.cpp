#include "runtime/engine/calls.h"

#include "runtime/engine/callroute.h"
#include "runtime/run/callbackscope.h"
#include "runtime/run/rundriver.h"

#include <Steward/handle.h>
#include <Steward/servicekind.h>

using namespace Qt::StringLiterals;

namespace Steward::Private {

namespace {

// A caller that is not blocked has usually ended by then, and its calls wait for the next run.
constexpr Duration TimeForCallersToEnd{250};

Error callerIsEnding(const QString &service)
{
    return {Error::Kind::Unavailable,
            u"no Worker of '%1' is running, and the caller is ending"_s.arg(service)};
}

// On the service's thread.
void beginNextCall(Run &run)
{
    std::optional<std::pair<CallTable::Key, CallTable::Call>> next;
    {
        const Transaction transaction(*run.engine());
        if (!transaction.state().services.driverOf(run.id()) || run.isAbandoned())
            return;
        const ServiceId id = run.id().service;
        CallTable &calls = transaction.state().calls;
        const ServiceMachine &service = transaction->service(id);
        next = calls.takeNext(id, [&](Instant since) { return service.hasTimeForCall(since); });
        transaction->setWaitingCalls(id, calls.waitingFor(id));
    }
    if (!next)
        return;
    Context::Alarm timeout(&run, [engine = run.engine(), key = next->first](const void *) {
        std::shared_ptr<Detail::Request> finished; // users' captures, so it must outlast the lock
        const Transaction transaction(*engine);
        finished = transaction.state().calls.finish(key);
    });
    run.callGuarded(u"a call",
                    [&] { next->second.request->begin(run.context(), std::move(timeout)); });
}

void offerCalls(Transaction &transaction, RunDriver &driver)
{
    for (qsizetype jobs = transaction.state().calls.offerToRun(driver.id().service); jobs > 0;
         --jobs) {
        transaction.afterUnlock().post(driver.mailbox(), [run = driver.run().shared_from_this()] {
            run->scope().inTurn([run] { beginNextCall(*run); });
        });
    }
}

// One job for each call, because its continuation may block. A route, if given, logs the call.
void giveUp(Transaction &transaction, std::shared_ptr<Detail::Request> request, const Error &why,
            std::shared_ptr<Detail::CallRoute> route = nullptr)
{
    transaction.afterUnlock().answer([underWay = transaction.state().calls.answerUnderWay(),
                                      request = std::move(request), why, route = std::move(route)] {
        if (route)
            route->refuse(*request, why);
        else
            request->giveUp(why);
    });
}

// The nearest running engine that is about to start this one as a service, or null.
std::shared_ptr<Engine> startingHostOf(const Engine &engine)
{
    constexpr int DeepestNesting = 64; // Supervisors can be attached to each other
    Nesting::Host next = engine.lock()->nesting.host();
    for (int depth = 0; depth < DeepestNesting; ++depth) {
        const std::shared_ptr<Engine> host = next.engine.lock();
        if (!host)
            break;
        const Engine::Access state = host->lock();
        if (!state->services.contains(next.service))
            break;
        const CallAvailability availability =
            state->machine.service(next.service).view().callAvailability();
        if (availability != CallAvailability::NotStarted)
            return availability == CallAvailability::None ? nullptr : host;
        next = state->nesting.host();
    }
    return nullptr;
}

// A Supervisor has no timer before it starts, so the engine that will start it times out its calls.
void keepTimeFor(const std::shared_ptr<Engine> &guest, Engine &host, Instant timeout)
{
    Closure ring = [weakHost = host.weak_from_this(), weakGuest = std::weak_ptr(guest)] {
        const std::shared_ptr<Engine> host = weakHost.lock();
        const bool isOver = !host || host->state() == GroupState::Stopped;
        if (const std::shared_ptr<Engine> guest = weakGuest.lock()) {
            Transaction transaction(*guest);
            if (transaction->state() == GroupState::NeverStarted)
                expireCalls(transaction, isOver ? Never : transaction->now().awake);
        }
    };
    Transaction transaction(host);
    if (transaction->state() == GroupState::Stopped)
        transaction.afterUnlock().help(std::move(ring));
    else
        transaction.state().alarms.set(timeout, std::move(ring));
}

void releaseEndingCallers(Engine &engine, ServiceId id)
{
    std::vector<std::shared_ptr<const Run>> callers; // each may hold an engine, so outlast the lock
    Transaction transaction(engine);
    EngineState &state = transaction.state();
    if (!state.services.contains(id))
        return;
    state.services[id].releasesCallersSoon = false;
    if (state.calls.waitingFor(id) == 0
        || transaction->service(id).view().callAvailability() != CallAvailability::Coming
        || !transaction->hasDependantRuns(id)) {
        return;
    }
    std::set<const QThread *> threadsOfEndingRuns;
    for (const auto &[other, record] : state.services) {
        if (other != id && record.driver && record.driver->run().isEnding())
            threadsOfEndingRuns.insert(record.driver->run().scope().thread());
    }
    const auto isFromEndingRun = [&](const CallTable::Call &call) {
        const std::shared_ptr<const Run> &caller = callers.emplace_back(call.caller.lock());
        return caller ? caller->isEnding() && !caller->hasEnded()
                      : threadsOfEndingRuns.contains(call.thread);
    };
    const Error why = callerIsEnding(transaction->service(id).spec().name);
    for (CallTable::Call &call : state.calls.dropWaiting(id, isFromEndingRun))
        giveUp(transaction, std::move(call.request), why,
               state.services[id].definition->kind->route);
    transaction->setWaitingCalls(id, state.calls.waitingFor(id));
}

} // namespace

void releaseEndingCallersSoon(Transaction &transaction, ServiceId id)
{
    if (transaction->isShuttingDown() || !transaction->hasDependantRuns(id)
        || std::exchange(transaction.state().services[id].releasesCallersSoon, true)) {
        return;
    }
    transaction.state().alarms.set(transaction->now().real + TimeForCallersToEnd,
                                   [weak = std::weak_ptr(transaction.engine()), id] {
                                       if (const std::shared_ptr<Engine> engine = weak.lock())
                                           releaseEndingCallers(*engine, id);
                                   });
}

Error submitCall(Engine &engine, ServiceId id, const std::shared_ptr<Detail::Request> &request,
                 Duration timeout, bool mayWait)
{
    const std::shared_ptr<Engine> host = engine.hasStarted() ? nullptr : startingHostOf(engine);
    Transaction transaction(engine);
    EngineState &state = transaction.state();
    if (!state.services.contains(id))
        return {Error::Kind::Unavailable, u"no Worker is running: its service was detached"_s};

    const ServiceMachine &service = transaction->service(id);
    const auto refusal = [&](const QString &text) {
        return Error(Error::Kind::Unavailable, text.arg(service.spec().name));
    };
    const CallAvailability availability = service.view().callAvailability();
    const bool isComing = availability == CallAvailability::Coming
                          || (availability == CallAvailability::NotStarted && host);
    if (availability != CallAvailability::Running && !(isComing && mayWait))
        return refusal(u"no Worker of '%1' is running, or on its way"_s);
    // The caller's wait could hold up the very restart that it waits for.
    const Run *caller = CallbackScope::innermostRun();
    if (isComing && caller && caller->isEnding())
        return callerIsEnding(service.spec().name);
    if (state.calls.waitingFor(id) >= MaxWaitingCalls) {
        transaction->callsOverflowed(id);
        return refusal(u"'%1' has reached the limit of "_s + QString::number(MaxWaitingCalls)
                       + u" waiting calls (MaxWaitingCalls)"_s);
    }

    const Now &now = transaction->now();
    state.calls.add({id, request, now.awake,
                     caller ? caller->weak_from_this() : std::weak_ptr<const Run>(),
                     QThread::currentThread()},
                    after(now.awake, timeout));
    transaction->setWaitingCalls(id, state.calls.waitingFor(id));
    if (availability == CallAvailability::Running) {
        offerCalls(transaction, *state.services[id].driver);
    } else if (availability == CallAvailability::Coming) {
        releaseEndingCallersSoon(transaction, id);
    } else if (availability == CallAvailability::NotStarted) {
        transaction.afterUnlock().later(
            [host, guest = transaction.engine(), at = after(now.real, timeout)] {
                keepTimeFor(guest, *host, at);
            });
    }
    return {};
}

void passCallsToNewRun(Transaction &transaction, RunDriver &driver)
{
    transaction.state().calls.beginRun(driver.id().service);
    offerCalls(transaction, driver);
}

void expireCalls(Transaction &transaction, Instant upTo)
{
    EngineState &state = transaction.state();
    const bool isAbandoned = upTo == Never;
    std::vector<ServiceId> neverBegan;
    std::set<ServiceId> late;
    for (CallTable::Call &call : state.calls.expire(upTo)) {
        const QString name = transaction->service(call.service).spec().name;
        if (call.began) {
            giveUp(transaction, std::move(call.request),
                   {isAbandoned ? Error::Kind::Cancelled : Error::Kind::Timeout,
                    u"the call to '%1' began but %2; its result is unknown"_s.arg(
                        name, isAbandoned ? u"was abandoned"_s : u"ran out of time"_s)});
            late.insert(call.service);
            continue;
        }
        neverBegan.push_back(call.service);
        transaction->setWaitingCalls(call.service, state.calls.waitingFor(call.service));
        giveUp(transaction, std::move(call.request),
               {Error::Kind::Unavailable, u"the call to '%1' expired while it waited"_s.arg(name)},
               state.services[call.service].definition->kind->route);
    }
    for (const ServiceId id : neverBegan)
        transaction->callExpired(id);
    for (const ServiceId id : transaction->isShuttingDown() ? std::set<ServiceId>() : late)
        transaction->callsOverflowed(id);
}

// Not logged here, because the machine has already logged how many calls were dropped.
void dropCalls(Transaction &transaction, ServiceId id)
{
    const Error why(Error::Kind::Unavailable,
                    u"the service ended while the call waited, and will not run again"_s);
    const auto all = [](const CallTable::Call &) { return true; };
    for (CallTable::Call &call : transaction.state().calls.dropWaiting(id, all))
        giveUp(transaction, std::move(call.request), why);
}

} // namespace Steward::Private
