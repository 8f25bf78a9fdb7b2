#pragma once

#include "machine/service/endrequests.h"
#include "machine/service/failuretracker.h"
#include "machine/service/infopublisher.h"
#include "machine/service/workledger.h"

namespace Steward::Private {

// An error from a run, with the verdict of the service's isExpectedError on it.
struct Report
{
    Error error{};
    bool expected = false;
};

// The life of one service. It takes each run through its phases, and decides what follows it.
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

    ServiceMachine(Group &group, ServiceId id, ServiceSpec spec);

    // From the owner.
    void begin();
    void restart();
    void switchOn();
    void switchOff();
    void detach();
    void followNeighbours();
    // Returns whether that raised it.
    bool raiseImportance(Importance ofADependant);
    void announce();
    // Of a failure that would stop the controller, if that was put off until then or sooner
    // and no dependency has been lost since.
    void giveUpBy(Instant upTo);
    void tick();
    void refresh();

    // From the owner, in a shutdown.
    void drain();
    void takeTurn(Instant stopBy, Instant overtakeAt);
    void overtake();
    // These two return whether they had anything to do.
    bool endThreadIfDone();
    bool finish(bool isAbandoned);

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
    // So that views look for its children again.
    void supervisorCameOrWent() { m_publisher.edit(); }
    void childrenStopped(const QList<UnfinishedService> &children);
    void threadLost();
    void receiverIsBehind();
    void repeatIsSet(RepeatKey key);
    void repeatFailed(RepeatKey key);
    void repeatSucceeded(RepeatKey key);

    // Of the Supervisors that its runs have started, as a message.
    void childrenChanged(const QString &unwell) { m_unwellChildren = unwell; }
    void threadEnded() { m_thread = Thread::None; }

    // From its queue of work. A service that takes no calls gets one when it first needs it.
    void useWork();
    void workChanged(const WorkReport &report);

    // After any of the above. settle() steers the work, and tells of what has changed.
    // advance() takes a cancelled run toward its end; it comes last, as an escalation
    // may begin a shutdown.
    void settle();
    Escalation takeEscalation() { return std::exchange(m_escalation, {}); }
    void advance();

    ServiceId id() const { return info().serial; }
    const ServiceSpec &spec() const { return m_spec; }
    const ServiceInfo &info() const { return m_publisher.info(); }
    const HealthViews &health() const { return m_publisher.health(); }
    const FailureTracker &failures() const { return m_failures; }
    // Whether a function that an earlier run gave to every() has yet to succeed.
    bool hasFailedRepeats() const { return m_relapses && m_relapses->hasFailedRepeats(); }
    ServiceView view() const;

    bool hasRun() const { return m_run.has_value(); }
    bool isCurrent(RunId run) const { return m_run && run.number == m_runCount; }
    bool isCancelled() const { return !m_run || m_run->phase.isCancelled(); }
    bool isLive() const { return m_run || m_thread != Thread::None; }
    // Whether a shutdown has still to wait for its run.
    bool holdsItsTurn() const { return m_run && !m_run->stop.isOvertaken(); }
    // Whether a probe has gone unanswered for longer than its timeout.
    bool hasSoundRun() const { return m_run && m_run->isSound(); }
    bool seemsHung() const { return m_run && m_run->probes.anyOverdue(); }
    // Never, unless its thread has been told to end and has not yet.
    Instant threadEndingSince() const { return isThreadEnding() ? m_threadToldAt : Never; }
    bool isDetaching() const { return m_requests.isDetaching(); }
    Error takeDetachResult() { return m_requests.takeDetachResult(); }

    // As Context::stopDeadline() and finalDeadline().
    Instant endBy() const;
    Instant finalDeadline() const;

    Ticket owedTicket() const { return m_run ? m_run->probes.owedTicket() : NoTicket; }
    Deadlines deadlines() const;

private:
    enum class Thread : quint8 { None, Kept, Ending };

    void launch();
    void restartAfresh();
    void replaceRun();
    void fail(const Error &error, bool ranNothing = false);
    void retryWithLostDependency();
    void leave(Sequel sequel, Context::CancelReason reason);
    void end(Sequel sequel);
    void cancel(Context::CancelReason reason);
    void cancelIfLeaving();
    void release();
    void stopAtOnce();
    void beginStopTimeout();
    void beginStop();
    void writeOff();
    void conclude();
    void giveUpWaiting();

    void probed(const Error &breach);
    void noteHang();
    void tickStart();
    Deadlines startTimesOutAt() const;
    Deadlines startIsSlowAt() const;
    Deadlines graceEndsAt() const;

    void answerSwitchOff();
    Instant endRequestDeadline() const;
    void followWork();
    bool isStopDue() const;
    void recordStopError(const Error &error, bool isLostWork = false);
    void tellOfTrouble(const Error &error, bool isForOutcome);
    void recordTimeout(const Error &error, bool isAbandoned);
    void warn(const QString &what, const Error &error);
    void setState(ServiceState state);
    void publish();

    RunId runId() const { return {id(), m_runCount}; }
    ServiceState state() const { return info().state; }
    bool isIn(RunPhase::Value phase) const { return m_run && m_run->phase == phase; }
    bool isEnding() const { return m_run && m_run->phase.isEnding(); }
    bool hasDependantRuns() const { return m_group.graph.hasDependantRuns(id()); }
    bool isThreadEnding() const { return m_thread == Thread::Ending; }

    Group &m_group;
    ServiceSpec m_spec;
    InfoPublisher m_publisher;
    RestartTracker m_restarts;
    FailureTracker m_failures;
    EndRequests m_requests;
    std::unique_ptr<WorkLedger> m_work; // on the heap, as many services have none
    std::unique_ptr<RelapseTracker> m_relapses; // the same

    QString m_unwellChildren;

    std::optional<ServiceRun> m_run;
    quint64 m_runCount = 0;
    Instant m_threadToldAt = Never;
    std::optional<qsizetype> m_timeoutEntry; // its place in Group::unfinished
    Thread m_thread = Thread::None;
    Sequel m_sequel = Sequel::Stop;
    Escalation m_escalation;
};

} // namespace Steward::Private
