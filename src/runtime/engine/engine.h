#pragma once

#include "machine/machine.h"
#include "runtime/clock/stepping.h"
#include "runtime/engine/calltable.h"
#include "runtime/engine/log.h"
#include "runtime/engine/notices.h"
#include "runtime/run/token.h"
#include "runtime/threads/borrowedthread.h"
#include "runtime/threads/helperpool.h"
#include "runtime/threads/supervisionthread.h"

#include <Steward/service.h>

#include <QPromise>

namespace Steward::Private {

class Run;

// A machine, and the threads that carry out what it decides. It is all there is behind a Controller
// or a Supervisor, and outlives it for as long as a run does.
//
// Whichever thread has news gives it to the machine itself, in a Transaction, under the one lock.
// No code of users' runs under that lock, so no thread can hold up another through it.
class Engine : public std::enable_shared_from_this<Engine>
{
public:
    struct StartOptions
    {
        bool handleSignals = false;
        std::stop_token parentToken{};
        std::weak_ptr<Run> parent{}; // the run whose children this engine's services are
    };

    Engine(const GroupSpec &spec, const std::shared_ptr<Clock> &clock);
    Q_DISABLE_COPY_MOVE(Engine)

    // Requests, from any thread.
    Error add(Service service);
    Error add(HealthCheck check);
    Error start(StartOptions options);
    Error restart(const QString &name);
    QFuture<Error> detach(const QString &name);
    QFuture<void> refresh();
    void stop(const Outcome &trigger);
    // Accepts a call for the service, or gives Unavailable.
    Error submit(ServiceId id, const std::shared_ptr<Detail::Request> &request, Duration timeout,
                 bool mayWait);
    void drain();
    void stopServices(Instant stopBy, Instant abandonAt);
    QFuture<Outcome> done();
    std::stop_token drainToken() { return m_drainToken.get(std::unique_lock(m_mutex)); }

    template <class Reader>
    auto read(const Reader &reader) const
    {
        const std::lock_guard lock(m_mutex);
        return std::invoke(reader, m_machine);
    }
    GroupState state() const { return read(&Machine::state); }
    std::optional<ServiceInfo> serviceInfo(const QString &name) const;
    // What Outcome::unfinished would be if the deadline were now, with stuck children at any depth.
    QList<UnfinishedService> unfinished() const;
    bool isPartOf(const Engine &other) const;
    Notices &notices() const { return *m_notices; }

    // Waiting, in engine_waiting.cpp.
    bool waitForStopped(QDeadlineTimer deadline);
    void awaitHelpers();
    // Does what the calling thread's event loop would do for the services that borrow it.
    void serveCurrentThread();
    // Waits for a shutdown that is under way, without an event loop.
    void serveUntilStopped(const Job &meanwhile);
    // Abandoned runs stop waiting for their futures, and are cleaned up.
    void endAbandonedWaits();
    // For the owner's destructor, which has closed the notices and begun the shutdown.
    void disown();

private:
    friend class Run;
    friend class Stepping;
    friend class Transaction;
    using AlarmKey = std::pair<Instant, quint64>;
    template <class T>
    using Promise = std::shared_ptr<QPromise<T>>;

    // The runtime's side of one service.
    struct Slot
    {
        std::shared_ptr<const Service> service;
        std::shared_ptr<BorrowedThread> borrowed;
        std::unique_ptr<LoopThread> thread;
        std::shared_ptr<Run> run;
        LogShare logShare;
        LogShare warningShare;
        std::unique_ptr<Lingering> abandoned;
    };

    struct Check
    {
        std::shared_ptr<const HealthCheck> definition;
        std::stop_source token{std::nostopstate};
        LogShare logShare{};
        std::shared_ptr<Lingering> abandoned{};
    };

    // The threads' side, in engine_threads.cpp.
    std::shared_ptr<BorrowedThread> borrow(QThread *thread);
    void startThreads();
    void threadEnded(ServiceId id);
    void borrowedThreadEnding(BorrowedThread &thread);
    void runCheck(CheckId id, const HealthCheck &check, const std::stop_token &token,
                  bool hasThread);

    // The engine that is about to start this one, or one of its hosts, as a service.
    std::shared_ptr<Engine> startingHost() const;
    void timeCallFor(const std::shared_ptr<Engine> &guest, Instant timeout);
    void awaitLastWords(bool withResults);

    Now now() const;
    Instant nextDeadline() const;
    void advance();
    void tick();
    void rearm();
    void cancelAlarm(const AlarmKey &key);
    void awaitChange(std::unique_lock<std::mutex> &lock, const std::function<bool()> &isOver);
    bool processEventsUntilStopped(Instant deadline);
    void joinHelpers(Instant deadline);
    void awaitDrainTokens();
    void dispose();

    const std::shared_ptr<HelperPool> m_helpers = std::make_shared<HelperPool>();
    const std::shared_ptr<Notices> m_notices;
    const std::unique_ptr<Stepping> m_stepping; // with a manual clock
    Log m_log;
    std::atomic<int> m_callsBeingAnswered = 0;

    mutable std::mutex m_mutex; // guards everything below, and parts of each Run
    // Notified after each transaction while m_watchers > 0, and at Stopped.
    std::condition_variable m_changed;
    int m_watchers = 0;
    Machine m_machine;
    std::vector<Effect> m_effectsInHand;

    std::unordered_map<ServiceId, Slot> m_slots;
    std::vector<Check> m_checks;
    std::unordered_map<QThread *, std::shared_ptr<BorrowedThread>> m_borrowed;
    std::deque<ServiceId> m_awaitingThreads;
    std::vector<std::shared_ptr<LoopThread>> m_endedThreads;
    Token m_drainToken;
    std::vector<std::stop_token> m_laggingDrainTokens;
    std::map<AlarmKey, Job> m_alarms; // for helpers, when due or at Stopped
    quint64 m_alarmCount = 0;
    CallTable m_calls;
    LogShare m_endedRunsLogShare;

    std::shared_ptr<SupervisionThread> m_supervision; // from start() until Stopped
    std::shared_ptr<std::stop_callback<Job>> m_onParentToken;
    Instant m_wakesAt = Never;
    Instant m_lastRearmed{};

    std::pair<std::weak_ptr<Engine>, ServiceId> m_host; // where this engine's service was added
    std::weak_ptr<Run> m_parent;
    QString m_path; // "parent/" for a Supervisor inside a service
    std::weak_ptr<const Engine> m_parentEngine;
    std::set<std::shared_ptr<Run>> m_adopters; // the runs that have an engine of children
    std::vector<std::weak_ptr<Engine>> m_adopted; // those engines, past the end of the runs

    std::deque<std::pair<Ticket, Promise<void>>> m_refreshes;
    std::multimap<ServiceId, Promise<Error>> m_detaches;
    std::vector<Promise<Outcome>> m_donePromises;
    std::vector<QFuture<void>> m_doneFutures; // of those promises, once they are with the helpers
    std::list<Job> m_stopWakers;
    bool m_orphaned = false; // the owner is gone, and could not wait
};

} // namespace Steward::Private
