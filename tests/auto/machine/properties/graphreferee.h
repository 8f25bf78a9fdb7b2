#pragma once

#include "violation.h"
#include "world.h"

#include <bitset>

namespace Testing {

/// Holds a machine to the rules on dependencies and on switching off. It sees each effect before
/// the world is changed by it.
class GraphReferee
{
    Q_GADGET

public:
    /// Situations without which the rules would hold for want of a challenge.
    enum Milestone {
        LaunchedAfterWaiting,
        ServedItsDependants,
        StopWaitedForDependants,
        StuckDependantLetGo,
        LostADependency,
        ChildrenStoppedInOrder,
        SwitchedOff,
        SwitchOffTimedOut,
        RecoveredBehindADependency,
        FailedRunStoppedAtOnce,
        AttachedInPlaceOfAnother,
        AttachedBehindASuccessor,
        SuccessorInstalled,
        SuccessorDiscarded,
        MilestoneCount,
    };
    Q_ENUM(Milestone)
    using Milestones = std::bitset<MilestoneCount>;

    GraphReferee(const Scenario &scenario, const World &world, const Machine &machine);

    /// The machine has accepted a request to end the service's run.
    void endAccepted(ServiceId id);
    void switchOffAccepted(ServiceId id);
    void additionAnswered(const ServiceSpec &spec, const Error &refusal);

    void see(const Effect &effect);
    /// After each event and all of its effects.
    void inspect();
    /// When faults have ceased, and every backoff has passed.
    void inspectRecovery();

    const Milestones &milestones() const { return m_milestones; }

private:
    void judge(const Do::Install &install);
    void judge(const Do::Discard &discard);
    void judge(const Do::Launch &launch);
    void judge(const Do::Cancel &cancel);
    void judge(const Do::Stop &stop) { judgeEnd(stop.run); }
    void judge(const Do::CleanUp &cleanUp) { judgeEnd(cleanUp.run); }
    void judge(const Tell::Changed &changed);
    void judge(const Tell::Trouble &trouble);
    void judge(const Tell::SwitchedOff &answer);
    void judge(const auto &) { }
    void judgeEnd(RunId run);

    void inspectService(ServiceId id, const ServiceRecord &service);
    bool serves(ServiceId id) const { return m_world.services.at(id).serves(); }
    bool isAttached(const QString &name) const;
    qsizetype nameCount() const;
    bool isHeld(ServiceId id) const;
    bool isTooLateForOrder() const;
    void reach(Milestone milestone, bool reached = true);

    const Scenario &m_scenario;
    const World &m_world;
    const Machine &m_machine;

    std::map<ServiceId, ServiceState> m_toldStates;
    std::set<ServiceId> m_stuck; // whose current run has overrun its time
    std::set<ServiceId> m_held; // whose current run was cancelled while dependants had theirs
    std::set<ServiceId> m_mustServe; // until the end of this event
    std::set<ServiceId> m_owedAnswers;
    std::set<QString> m_successors; // that had to wait
    Milestones m_milestones;
};

} // namespace Testing
