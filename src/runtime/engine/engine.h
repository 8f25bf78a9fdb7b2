#pragma once

#include "runtime/clock/schedule.h"
#include "runtime/engine/enginestate.h"
#include "runtime/engine/feedsubscribers.h"
#include "runtime/engine/knownpauses.h"
#include "runtime/engine/reportqueue.h"
#include "runtime/engine/signalqueue.h"
#include "runtime/threads/guarded.h"

namespace Steward::Private {

// All there is behind a Controller or a Supervisor: a machine, and what it takes to carry out its
// decisions. Each run shares it, so it outlives that QObject for as long as a run does.
//
// No thread owns the machine. A thread that has news opens a Transaction, which takes the one lock.
// Users' code never runs under that lock, so no thread can hold up another through it.
class Engine : public std::enable_shared_from_this<Engine>
{
public:
    using Access = Guarded<EngineState>::Access;

    struct StartOptions
    {
        bool handleSignals = false;
        std::stop_token parentToken{};
        Nesting::Parent parent{};
    };

    Engine(const GroupSpec &spec, const std::shared_ptr<Clock> &clock);
    Q_DISABLE_COPY_MOVE(Engine)

    // Requests, from any thread.
    Error add(Service service);
    Error add(HealthCheck check);
    Error start(StartOptions options);
    // start() runs the job, if that still exists, once it is past its refusals.
    void callBeforeStart(std::weak_ptr<const Closure> job);
    Error restart(const QString &name);
    Error switchOn(const QString &name);
    QFuture<Error> end(const QString &name, Promises::End how);
    QFuture<void> refresh();
    void stop(const Outcome &trigger);
    void drain();
    void stopServices(Instant stopBy, Instant abandonAt);
    // As the process exits, after the shutdown. What is still at work calls no more of the
    // application's code, whose statics are about to be destroyed.
    void leaveBehind();
    // Destroys what users gave the engine, on the calling thread.
    void releaseUsersObjects();

    // Questions, from any thread.
    template <class Reader>
    auto read(const Reader &reader) const
    {
        return std::invoke(reader, std::as_const(lock()->machine));
    }
    // Takes no lock, and may be false for a moment after the start.
    bool hasStarted() const { return m_hasStarted; }
    bool isLeftBehind() const { return m_isLeftBehind; }
    GroupState state() const { return read(&Machine::state); }
    std::optional<ServiceInfo> serviceInfo(const QString &name) const;
    // What Outcome::unfinished would be if the deadline were now, with stuck children at any depth.
    QList<UnfinishedService> unfinished() const;
    // Whether this is the other engine, or runs inside one of its services.
    bool isPartOf(const Engine &other) const;
    QFuture<Outcome> done();

    // To read, or for a change that involves neither the machine nor a deadline. Anything else
    // needs a Transaction.
    Access lock() const { return Access(m_state); }

    // The parts that do their own locking.
    HelperPool &helpers() const { return *m_helpers; }
    SignalQueue &signalQueue() const { return *m_signalQueue; }
    const std::shared_ptr<FeedSubscribers> &subscribers() const { return m_subscribers; }
    Schedule &schedule() const { return *m_schedule; }
    KnownPauses &knownPauses() { return m_knownPauses; }
    Log &log() { return m_log; }
    ReportQueue &reports() { return m_reports; }
    Token &drainToken() { return m_drainToken; }

    // On the supervision thread, when another thread has moved the next deadline.
    void rearm() const;

private:
    void refreshThen(const Closure &then);
    void tick();

    const std::shared_ptr<HelperPool> m_helpers = std::make_shared<HelperPool>();
    const std::shared_ptr<SignalQueue> m_signalQueue;
    const std::shared_ptr<FeedSubscribers> m_subscribers = std::make_shared<FeedSubscribers>();
    const std::unique_ptr<Schedule> m_schedule;
    Log m_log;
    ReportQueue m_reports;
    Token m_drainToken;
    std::atomic<bool> m_hasStarted = false;
    std::atomic<bool> m_isLeftBehind = false;
    KnownPauses m_knownPauses;
    mutable Guarded<EngineState> m_state;
};

} // namespace Steward::Private
