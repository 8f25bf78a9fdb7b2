#pragma once

#include "violation.h"
#include "world.h"

#include <bitset>

namespace Testing {

/// Holds a machine to the rules. It sees each effect before the world is changed by it.
class Referee
{
    Q_GADGET

public:
    /// Situations without which the rules would hold for want of a challenge.
    enum Milestone {
        Retried,
        RestartsExhausted,
        PredecessorLive,
        ThresholdBreached,
        StartTimedOut,
        StoppedAfterALateStart,
        ThreadRefused,
        SecondFailureOfARun,
        UnableToStart,
        LeftUnableToStart,
        GaveUp,
        FailureBeatARequest,
        TwoGaveUp,
        Completed,
        SecondTrigger,
        FailedInShutdown,
        StopAfterAnOvertakenTurn,
        Abandoned,
        CheckAbandoned,
        CleanedUpAfterStopped,
        StoppedCleanly,
        Detached,
        DetachTimedOut,
        RefreshWaited,
        RestartWaitedForAStuckRun,
        StartFailedInShutdown,
        OverranItsStopTimeout,
        WorkDropped,
        RetriedWithADependency,
        GaveUpASecondLater,
        SparedByADependency,
        StuckRunHadNoTurn,
        HungRunHadAShare,
        BudgetOutlastedAPause,
        LastJobFailed,
        MilestoneCount,
    };
    Q_ENUM(Milestone)
    using Milestones = std::bitset<MilestoneCount>;

    Referee(const Scenario &scenario, const World &world, const Machine &machine);

    // What the machine is about to be given, or has just accepted.
    void stopRequested(Outcome::Cause cause, bool beginsBudget);
    void errorReported(const ServiceRecord &service, const Report &report);
    void runSucceeded(const ServiceRecord &service);
    void progressReported(ServiceId id);
    void restartAccepted(ServiceId id);
    void switchOffAccepted(ServiceId id);
    void detachAccepted(ServiceId id);
    void refreshAccepted(Ticket ticket);
    void paused(Duration length);

    void see(const Effect &effect);
    /// After each event and all of its effects, in referee_states.cpp.
    void inspect();
    /// When no tick is due, likewise.
    void inspectDeadlines() const;

    const Milestones &milestones() const { return m_milestones; }

private:
    struct Notes
    {
        ServiceState toldState = ServiceState::Pending;
        Error untoldFailure{};
        int cancelledAs = 0; // its place among all that has happened
        Instant retryNotBefore{};
        std::optional<Instant> detachBy{}; // the earliest
        bool detachMayWait = false; // for dependants, or after progress
        Instant launchedAt{};
        Instant overrunsAt = Never;
        bool hasBeenReady = false;
        bool isStuck = false;
        bool wasRequested = false; // in this event
        bool seemedHung = false;
        Instant cancelledAt = Never;
        bool restartAsked = false;
        bool failing = false;
        bool completed = false;
        bool detaching = false;
        bool overtaken = false;
        bool madeUnableToStart = false;
    };

    // A failure that stops the controller, if nothing comes between.
    struct GivingUp
    {
        Outcome trigger;
        ServiceId service = 0;
        std::optional<Instant> putOffUntil{};
    };

    void judge(const Do::Launch &launch);
    void judge(const Do::Admit &admit);
    void judge(const Do::Leave &leave);
    void judge(const Do::Cancel &cancel);
    void judge(const Do::Stop &stop);
    void judge(const Do::CleanUp &cleanUp);
    void judge(const Do::Poll &poll);
    void judge(const Do::DropWork &drop);
    void judge(const Do::EndThread &end);
    void judge(const Do::Abandon &abandon);
    void judge(const Do::RunCheck &run);
    void judge(const Tell::Added &added);
    void judge(const Tell::Changed &changed);
    void judge(const Tell::Failed &failed);
    void judge(const Tell::Trouble &trouble);
    void judge(const Tell::Detached &detached);
    void judge(const Tell::Removed &removed);
    void judge(const Tell::StateChanged &changed);
    void judge(const Tell::Refreshed &refreshed);
    void judge(const Tell::Stopped &stopped);
    void judge(const auto &) { }

    void noteEnding(ServiceId id);
    void spareDependants(bool alsoOnRequest);
    void beginShutdown();
    void inspectTurns();
    void inspectService(ServiceId id, const ServiceRecord &service);
    void inspectReports();

    const RunRecord &current(RunId run) const;
    bool isController() const { return m_scenario.group.kind == GroupSpec::Kind::Controller; }
    bool isShuttingDown() const { return m_state >= GroupState::Stopping; }
    bool isAnythingLive() const;
    bool hasEveryJobFailed() const;
    // The time without the pauses that the machine has noticed, which paused() holds to the truth.
    Instant awake() const { return m_world.now - m_machine.clock().paused(); }
    void reach(Milestone milestone, bool reached = true);

    const Scenario &m_scenario;
    const World &m_world;
    const Machine &m_machine;

    std::map<ServiceId, Notes> m_notes;
    GroupState m_state = GroupState::NeverStarted;
    int m_effectCount = 0;
    std::optional<Outcome::Cause> m_request;
    std::map<int, GivingUp> m_givingUp; // in the order of failing
    Outcome m_firstTrigger;
    Instant m_deadline = Never; // like every timeout here, an awake time
    Instant::duration m_leftOut{};
    QList<Error> m_startErrorsInShutdown;
    std::map<Ticket, Instant> m_refreshes;
    std::optional<Outcome> m_outcome;
    Milestones m_milestones;
};

} // namespace Testing
