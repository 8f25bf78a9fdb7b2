#pragma once

#include "runtime/engine/checktable.h"
#include "runtime/engine/donefutures.h"
#include "runtime/engine/draintokens.h"
#include "runtime/engine/hangtracer.h"
#include "runtime/engine/promises.h"
#include "runtime/engine/readywaiters.h"
#include "runtime/launch/launcher.h"
#include "runtime/nesting/nesting.h"
#include "runtime/work/workhost.h"
#include "runtime/work/worktable.h"

#include <list>

namespace Steward::Private {

// All there is behind a Controller or a Supervisor: a machine, and the parts that carry out its
// decisions. Each run shares it, so it outlives that QObject for as long as a run does. Its public
// functions are called on any thread, with no lock held.
class Engine final : public WorkHost
{
public:
    struct StartOptions
    {
        bool handleSignals = false;
        std::stop_token parentToken{};
        Nesting::Parent parent{};
    };
    using StoppedJob = std::list<Closure>::iterator;

    Engine(const GroupSpec &spec, std::unique_ptr<Schedule> schedule);

    static Engine &of(RunHost &host) { return static_cast<Engine &>(host); }
    std::shared_ptr<Engine> shared()
    {
        return std::static_pointer_cast<Engine>(shared_from_this());
    }

    Error add(Service service);
    Error add(HealthCheck check);
    Error start(StartOptions options);
    // start() runs the job, if that still exists, once it is past its refusals.
    void callBeforeStart(std::weak_ptr<const Closure> job);
    QFuture<Error> end(const QString &name, Promises::End how);
    QFuture<void> refresh();
    void stop(const Outcome &trigger);
    void stopServices(Instant stopBy, Instant abandonAt);
    void subscribe(const std::shared_ptr<NewsQueue> &queue);

    void setStackTracer(HangTracer::Trace trace);
    // Its own, or else the nearest ancestor's. Null if there is none.
    HangTracer::Trace stackTracer() const;

    // For those who wait for it.
    QFuture<Error> whenReady(const QString &name);
    QFuture<Outcome> done();
    // The job is run at Stopped, once the lock is released. Nothing if it has stopped already.
    std::optional<StoppedJob> whenStopped(Closure job);
    void forget(StoppedJob job);
    // Whether a helper has yet to finish a future of done(), or else to answer a call.
    bool isFinishingDone() const;
    bool hasAnswersUnderWay() const;
    // Does what the calling thread's event loop would do for the services that borrow it.
    void serveCurrentThread();
    // A run that only waits for a future has no callback to protect, and can be cleaned up.
    void endAbandonedWaits();
    // As the process exits, after the shutdown. What is still at work calls no more of the
    // application's code, whose statics are about to be destroyed.
    void leaveBehind();
    // Once it has stopped: gives back the adopted objects that no thread has taken.
    void giveObjectsBack();
    // Destroys what users gave the engine, on the calling thread.
    void releaseUsersObjects();

    // For a manual clock.
    Instant nextDueOnSchedule() const;
    void catchUpWithSchedule();
    // Calls the function under the lock.
    void inspect(const std::function<void(const Machine &, ServiceTable &, const Waiters &)> &look);

    Nesting &nesting() { return m_nesting; }
    const NewsDesk &news() const { return m_news; }
    Token &drainToken() { return m_drainToken; }
    SignalQueue &signalQueue() const override { return m_news.signalQueue(); }
    bool isPartOf(const RunHost &other) const override { return m_nesting.isPartOf(other); }

private:
    friend class Effects;

    void beginChange(Transaction &transaction) override;
    void applyEffects(Transaction &transaction) override;
    void endChange(Transaction &transaction) override;

    Alarms &alarms(Transaction &) override { return m_alarms; }
    void listEarliestTimer(Transaction &, RunId run, Instant due) override;
    std::shared_ptr<WorkQueue> workQueueOf(Transaction &transaction, RunId run) override;
    LogShare &warningLogOf(Transaction &, RunId run) override;
    void retire(Transaction &transaction, RunId run) override;
    void block(Waiter &waiter) override;
    void awaitDrainTokens() override;
    void childrenStopped(RunId run) override { m_nesting.childrenStopped(run); }
    bool isLeftBehind() const override { return m_isLeftBehind; }
    WorkTable &workTable(Transaction &) override { return m_work; }
    std::shared_ptr<RunHost> startingHost() const override;

    Error admit(const std::shared_ptr<const Service> &definition);
    void refreshThen(const Closure &then);
    Instant nextDeadline(const Machine &machine) const;
    void tick();

    const NewsDesk m_news;
    Token m_drainToken;
    std::atomic<bool> m_hasStarted = false;
    std::atomic<bool> m_isLeftBehind = false;

    // The lock guards the rest.
    ServiceTable m_services;
    Ticker m_ticker;
    Launcher m_launcher{*this, m_services, m_ticker};
    Nesting m_nesting{*this, m_news};
    CheckTable m_checks{*this};
    HangTracer m_hangTracer{*this, m_news};
    WorkTable m_work;
    Alarms m_alarms;
    Waiters m_waiters;
    Promises m_promises;
    ReadyWaiters m_readyWaiters;
    DoneFutures m_doneFutures;
    DrainTokens m_drainTokens;
    std::vector<Effect> m_effectsInHand; // kept for its capacity
    std::vector<std::weak_ptr<const Closure>> m_beforeStart;
    std::list<Closure> m_whenStopped;
};

} // namespace Steward::Private
