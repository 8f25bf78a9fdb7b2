#pragma once

#include "violation.h"
#include "world.h"

#include <bitset>

namespace Testing {

/// Holds a machine to the rules on work, and keeps a ledger of all that was accepted. It sees each
/// effect before the world is changed by it.
class WorkReferee
{
    Q_GADGET

public:
    /// Situations without which the rules would hold for want of a challenge.
    enum Milestone {
        StopWaitedForWork,
        StopWaitedInAShutdown,
        UnhealthyRunWaited,
        WaitRanOut,
        WaitMetAStopTimeout,
        ProgressProlongedAWait,
        OverdueWorkNotAwaited,
        BrokenRunNotAwaited,
        KeptAfterAFailure,
        KeptAfterADependencyFailed,
        DroppedWithItsRun,
        ExpiredInAShutdown,
        NeverRanInTheOutcome,
        CutShortInTheOutcome,
        MilestoneCount,
    };
    Q_ENUM(Milestone)
    using Milestones = std::bitset<MilestoneCount>;

    WorkReferee(const Scenario &scenario, const World &world, const Machine &machine);

    void progressReported(ServiceId id);
    /// The queue has just given up on that many waiting calls.
    void expired(ServiceId id, int count);

    void see(const Effect &effect);
    /// After each event and all of its effects.
    void inspect();
    /// When no tick is due.
    void inspectDeadlines() const;

    const Milestones &milestones() const { return m_milestones; }

private:
    struct Losses
    {
        int neverRan = 0;
        int cutShort = 0;
    };

    struct Notes
    {
        Losses told{};
        int expiredInShutdown = 0;
        int expiredBefore = 0; // their callers know, so they may go uncounted

        // Of the current run.
        Instant timedFrom = Never; // or later
        std::optional<Instant> awaitedSince{}; // or since progress
    };

    void judge(const Do::Launch &launch);
    void judge(const Do::Cancel &cancel);
    void judge(const Do::SteerWork &steer);
    void judge(const Do::Stop &stop);
    void judge(const Do::CleanUp &cleanUp);
    void judge(const Tell::Trouble &trouble);
    void judge(const Tell::Removed &removed);
    void judge(const Tell::StateChanged &changed);
    void judge(const Tell::Stopped &stopped);
    void judge(const auto &) { }
    void judgeEnd(ServiceId id);

    void inspectService(ServiceId id, const ServiceRecord &service);
    void balance(ServiceId id);
    bool hasWaited(ServiceId id, Duration usually) const;
    bool isShuttingDown() const { return m_stoppingSince != Never; }
    Instant awake() const { return m_machine.now().awake; }
    void reach(Milestone milestone, bool reached = true);

    const Scenario &m_scenario;
    const World &m_world;
    const Machine &m_machine;

    std::map<ServiceId, Notes> m_notes;
    std::map<QString, Losses> m_toldInShutdown;
    Instant m_stoppingSince = Never;
    Milestones m_milestones;
};

} // namespace Testing
