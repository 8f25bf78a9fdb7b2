#include "runtime/engine/timing.h"

#include "runtime/run/callbackscope.h"
#include "runtime/run/rundriver.h"
#include "runtime/threads/realtime.h"

namespace Steward::Private {

namespace {

Instant scheduleNow(const Run &run)
{
    return run.engine()->schedule().now(realNow());
}

void listEarliestTimer(Run &run)
{
    const Transaction transaction(*run.engine());
    EngineState &state = transaction.state();
    const ServiceId id = run.id().service;
    if (state.services.driverOf(run.id()))
        state.timers.move(id, state.services[id].timerDue, run.timers().next());
}

// It keeps its beat, and leaves out the turns that it has missed.
Instant nextTurn(Instant due, Duration interval, Instant now)
{
    const auto missed = std::chrono::floor<Duration>(now - due) / interval;
    return after(due + missed * interval, interval);
}

void serveTimers(Run &run)
{
    const auto serving = run.timers().serving();
    const Instant now = scheduleNow(run);
    while (std::optional<std::pair<Instant, RunTimers::Timer>> due = run.timers().takeDue(now)) {
        if (run.isAbandoned())
            return;
        auto *repeat = std::get_if<RunTimers::Repeat>(&due->second);
        if (!repeat) {
            const CallbackScope continuations(run);
            std::get<std::shared_ptr<QPromise<void>>>(due->second)->finish();
        } else if (!run.cancellation().isCancelled()) {
            run.callGuarded(u"a timer", repeat->function, repeat->place);
            const Instant next = nextTurn(due->first, repeat->interval, scheduleNow(run));
            run.timers().add(next, std::move(due->second));
        }
        if (run.scope().isOnThread())
            run.scope().mailbox()->runUrgent(); // thousands of timers are no hang
    }
    listEarliestTimer(run);
}

} // namespace

void addTimer(Run &run, Duration dueIn, RunTimers::Timer timer)
{
    if (run.timers().add(after(scheduleNow(run), dueIn), std::move(timer)))
        listEarliestTimer(run);
}

void ringTimers(Transaction &transaction)
{
    EngineState &state = transaction.state();
    std::vector<ServiceId> due;
    state.timers.appendUpTo(transaction->now().schedule, due);
    for (const ServiceId id : due) {
        ServiceRecord &record = state.services[id];
        state.timers.move(id, record.timerDue, Never);
        const std::shared_ptr<Run> run = record.driver->run().shared_from_this();
        // A `run` callback keeps the service's own thread busy. It can have delays only.
        if (run->hasRunCallback()) {
            transaction.afterUnlock().answer([run] { serveTimers(*run); });
        } else {
            transaction.afterUnlock().post(record.driver->mailbox(), [run] {
                run->scope().inTurn([run] { serveTimers(*run); });
            });
        }
    }
}

} // namespace Steward::Private
