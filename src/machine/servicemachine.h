#pragma once

#include "machine/endrequest.h"
#include "machine/serviceprobes.h"
#include "machine/starttimer.h"

namespace Steward::Private {

// A start that takes this long is Degraded.
inline constexpr std::chrono::seconds SlowStart{30};

inline QString slowStartMessage()
{
    return QStringLiteral("still starting after %1 s").arg(SlowStart.count());
}

// An error from a run, with the verdict of the service's isExpectedError on it.
struct Report
{
    Error error{};
    bool expected = false;
};

// The life of one service: its runs, their failures, and the restarts between them.
//
// A run is launched, may start, is cancelled, is stopped if it started, and is cleaned up. What
// follows it is decided when it is cancelled, and happens once it is cleaned up or written off.
//
// While dependants have runs, they hold this one. A run that is asked to end is then only leaving:
// it serves them, and is cancelled afterwards. One that fails is cancelled, but not yet stopped.
class ServiceMachine
{
public:
    // What the owner has to act on.
    struct Escalation
    {
        bool unableToStart = false;
        bool gaveUp = false;
        bool completed = false;
    };

    // What a manual clock has to wait for.
    enum class Activity { Idle, Starting, InRun, Probing, Ending, Stuck };

    // What a call that is made now can expect.
    enum class Prospect { Running, Coming, NotStarted, None };

    // What the service is to those that need it.
    enum class Availability { NotYet, Ready, Ended };

    ServiceMachine(Group &group, ServiceId id, ServiceSpec spec);

    // From the owner.
    void begin();
    void restart();
    void switchOn();
    void switchOff();
    void followNeighbours();
    // Returns whether that raised it.
    bool raiseImportance(Importance ofADependant);
    void detach();
    void announce();
    void drain();
    void takeTurn(Instant stopBy, Instant overtakeAt = Never);
    void overtake();
    void finish();
    void endThreadIfDone();
    void tick();
    void refresh();

    // From the current run.
    void launchFailed(const Error &error);
    void started(const Report &report);
    void runReturned(const Report &report);
    void completed();
    void failed(const Report &report);
    void stopReturned(const Error &error);
    void cleanedUp();
    void probeAnswered(ProbeKind kind, const CheckResult &result, const Error &thrown);
    void pollExtra();
    void progressed(const QString &text, double fraction);
    void setWaiting(bool waiting);
    void childrenStopped(const QList<UnfinishedService> &children);
    void threadLost();
    void threadEnded();

    // From the queue of calls that wait for this service. The first needs no follow-up.
    void setWaitingCalls(qsizetype count) { m_waitingCalls = count; }
    void callExpired();
    void callsOverflowed();

    // After any of the above. publish() brings info() up to date and tells of the change. advance()
    // takes a cancelled run toward its end; it comes last, as an escalation may begin a shutdown.
    void publish();
    Escalation takeEscalation() { return std::exchange(m_escalation, {}); }
    void advance();

    ServiceId id() const { return m_info.serial; }
    const ServiceSpec &spec() const { return m_spec; }
    const ServiceInfo &info() const { return m_info; }
    const HealthViews &health() const { return m_health; }
    bool isCurrent(RunId run) const { return m_run && run.number == m_runCount; }
    bool isCancelled() const { return !m_run || m_run->cancelled; }
    bool hasRun() const { return m_run.has_value(); }
    bool isLive() const { return m_run || m_thread != Thread::None; }
    bool hasThread() const { return m_thread != Thread::None; }
    // Whether a shutdown counts it as unfinished, and whether its turn is not over for that.
    bool isBusy() const { return m_run || (hasThread() && !m_threadOutlastsTurn); }
    bool holdsItsTurn() const { return isBusy() && !m_overtaken; }
    bool isDetaching() const { return m_detaching; }
    Error takeDetachResult() { return m_detach.takeResult(); }
    bool hasHadTurn() const { return m_hasHadTurn; }
    bool hasMadeUnableToStart() const { return m_madeUnableToStart; }
    // The place of its latest failure among all of the group's.
    quint64 failureNumber() const { return m_failureNumber; }
    QString restartRefusal() const;
    QString switchRefusal() const;
    Standing standing() const;
    Activity activity() const;
    Instant endBy() const;
    Instant finalDeadline() const;
    Prospect prospect() const;
    Availability availability() const;
    // Whether a call that has waited since then may still begin, or has to leave the time to
    // `stop`.
    bool hasTimeForCall(Instant waitingSince) const;
    Instant timeForCallEndsAt(Instant waitingSince) const;
    bool isFailing() const { return m_failing; }
    Ticket owedTicket() const { return m_run ? m_run->probes.owedTicket() : NoTicket; }
    Deadlines deadlines() const;

private:
    enum class Next { Stop, Complete, Retry, Restart, Fail };
    enum class Thread { None, Kept, Ending };

    struct Run
    {
        enum class Stage { Starting, Started, Stopping, Stopped, CleaningUp };

        explicit Run(const Now &now) : startTimer(now) { }

        Stage stage = Stage::Starting;
        bool startedCleanly = false;
        bool isSlowToStart = false;
        bool completesOnceStarted = false;
        bool inRun = false;
        bool wasSlowToStart = false;
        bool cancelled = false;
        bool isHeld = false; // it is cancelled, and its stop waits for its dependants
        bool hasLostThread = false;
        bool writtenOff = false; // it is stuck, and the service has moved on without it
        bool failedLate = false; // it has given an error since it was cancelled
        bool endedBadly = false;
        bool childrenNamed = false;
        StartTimer startTimer;
        std::optional<Context::CancelReason> leavesFor;
        Instant stopTimedFrom = Never;
        Instant stopBy = Never;
        Instant resetAt = Never;
        Instant losesCallsUntil = Never; // on the schedule; until then it shows as Degraded
        ServiceProbes probes;
    };

    RunId runId() const { return {id(), m_runCount}; }
    void launch();
    void replaceRun();
    void leave(Next next, Context::CancelReason reason);
    void cancelIfLeaving();
    void beginStopTimeout();
    void answerSwitchOff();
    void recordForRequests(const Error &error);
    void clearProgress();
    void fail(const Error &error, bool ranNothing = false);
    void end(Next next);
    void cancel(Context::CancelReason reason);
    void conclude();
    void writeOff();
    void recordStopError(const Error &error);
    void recordTimeout(const Error &error, bool abandoned);
    void warn(const QString &what, const Error &error);
    void dropUnreachableCalls();
    void tickStart();
    Deadlines startTimesOutAt() const;
    Deadlines startIsSlowAt() const;
    Deadlines graceEndsAt() const;
    Deadlines onEitherClock(Deadlines deadlines) const;
    Instant endRequestDeadline() const;
    Instant withinStopTimeout(Instant limit) const;
    void probed(const Error &breach);
    void setState(ServiceState state);
    void extendHistory();
    HealthViews foldHealth() const;
    HealthViews runningHealth() const;
    HealthViews waitingHealth() const;
    HealthViews offHealth(const QString &why) const;
    std::optional<Obstacle> obstacle() const;
    bool isEnding() const { return m_run && (m_run->cancelled || m_run->leavesFor); }
    bool isHeld() const { return m_group.graph.hasDependantRuns(id()); }
    bool wantsAnotherRun() const;
    Duration stopTimeout() const { return m_spec.stopTimeout.value_or(DefaultStopTimeout); }

    Group &m_group;
    ServiceSpec m_spec;
    ServiceInfo m_info;
    HealthViews m_health;
    std::optional<Run> m_run;
    quint64 m_runCount = 0;
    Thread m_thread = Thread::None;

    Next m_next = Next::Stop;
    Duration m_retryIn{};
    Instant m_retryAt = Never;
    std::unique_ptr<ServiceEvent> m_unannounced; // on the heap, as most services never fail
    Instant m_announceBy = Never;
    quint64 m_failureNumber = 0;
    Escalation m_escalation;

    qsizetype m_waitingCalls = 0;
    qsizetype m_expiredCalls = 0; // since it began to end with no run to follow

    std::optional<Instant> m_turnEndsAt;
    Instant m_overrunsAt = Never; // its own stopTimeout, in a shutdown
    Instant m_overtakeAt = Never; // in a Supervisor, if a dependency waits for it
    bool m_hasHadTurn = false;
    bool m_overtaken = false;
    bool m_threadOutlastsTurn = false;
    std::optional<qsizetype> m_timeoutEntry; // its place in Group::unfinished
    EndRequest m_detach;
    EndRequest m_switchOff;
    bool m_detaching = false;

    bool m_everStarted = false;
    bool m_failing = false; // from a failure until the next clean start
    bool m_madeUnableToStart = false;
    bool m_moved = false; // it has entered a state since its history was last extended
    bool m_changed = false; // m_info differs from what was last told
    bool m_progressed = false; // it has reported progress since then
    bool m_urgent = false; // the change is worth telling even while the run winds down
};

} // namespace Steward::Private
