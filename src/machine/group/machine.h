#pragma once

#include "machine/group/checkset.h"
#include "machine/group/jobtracker.h"
#include "machine/group/serviceset.h"
#include "machine/group/shutdownplan.h"
#include "machine/group/successorlist.h"

#include <Steward/outcome.h>

namespace Steward::Private {

// All the rules of supervision, with no thread, timer, clock or callback. Set the time, give it an
// event, then carry out its effects and come back at its next deadline.
class Machine
{
public:
    Machine(const GroupSpec &spec, quint32 seed, AwakeClock::ProcessorTime processorTime = {});
    Q_DISABLE_COPY_MOVE(Machine)

    void setInspector(decltype(Group::occupationOf) occupationOf)
    {
        m_group.occupationOf = std::move(occupationOf);
    }
    void setTime(Now now);
    const Now &now() const { return m_group.now; }
    std::vector<Effect> &effects() { return m_group.effects; }
    Deadlines deadlines() const;
    void tick();
    const AwakeClock &clock() const { return m_group.clock; }
    // The runtime's nearest timeout, as an awake time. deadlines() includes it.
    void setOuterTimeout(Instant awake);

    // Requests. Each refusal changes nothing.
    Error add(ServiceSpec spec);
    Error add(const CheckSpec &spec);
    Error startRefusal() const;
    void start();
    Error restart(const QString &name);
    Error switchOn(const QString &name);
    Error switchOff(const QString &name);
    Error detach(const QString &name);
    Ticket refresh();

    // stop() is drain() and then stopServices(). A Supervisor inside a service gets the two apart,
    // at its parent's trigger and at its turn.
    void stop(Outcome trigger, Duration longest = Duration::max());
    void startStopped(Outcome trigger);
    void drain();
    void stopServices(Instant stopBy, Instant abandonAt);

    // Gives a run's event to its service, unless the run is over.
    template <class... Parameters, class... Arguments>
    void deliver(RunId run, void (ServiceMachine::*event)(Parameters...), Arguments &&...arguments)
    {
        Member *service = m_services.find(run.service);
        if (!service || !service->isCurrent(run))
            return;
        (service->*event)(std::forward<Arguments>(arguments)...);
        commit(*service);
    }

    // For several events that have already happened. The shutdown's deadline comes after them all.
    void beforeTheDeadline(const std::function<void()> &deliverAll);
    // At the deadline, ahead of the event that ends the shutdown: what the run's children leave.
    void nameChildren(RunId run, const QList<UnfinishedService> &children);
    // Like deliver(), but with or without a run.
    void workChanged(ServiceId id, const WorkReport &report);
    void receiverIsBehind(ServiceId id);
    void childrenChanged(ServiceId id, const QString &unwell);
    // A loss that is no service's to tell: of a child that never joined, or after Stopped.
    void addUnfinished(const UnfinishedService &entry);
    void threadEnded(ServiceId id);
    void checkAnswered(CheckId id, const CheckResult &result);

    // The result of Context::waitFor(), or nothing while it must go on waiting.
    std::optional<Error> dependency(RunId waiter, const QString &name) const;

    const GroupSpec &spec() const { return m_group.spec; }
    GroupState state() const { return m_group.state; }
    bool isSupervisor() const { return !m_group.isController(); }
    bool isShuttingDown() const { return m_group.isShuttingDown(); }
    Instant abandonAt() const { return m_group.clock.toReal(m_group.abandonAt); }
    const Outcome &trigger() const { return m_outcome; }
    bool hasDependantRuns(ServiceId id) const { return m_group.graph.hasDependantRuns(id); }
    bool hasLiveServices() const { return m_services.isAnyLive(); }
    std::optional<Outcome> outcome() const;
    // What Outcome::unfinished is, or would be if the deadline were now.
    QList<UnfinishedService> unfinished() const;
    bool hasSuccessor(const QString &name) const { return m_successors.contains(name); }
    ServiceId latestId() const { return m_services.latestId(); }
    const ServiceMachine *find(ServiceId id) const { return m_services.find(id); }
    const ServiceMachine *find(const QString &name) const { return m_services.find(name); }
    const ServiceMachine &service(ServiceId id) const { return m_services[id]; }
    const ServiceSet &serviceSet() const { return m_services; }
    QList<ServiceInfo> services() const;
    HealthReport report(ProbeKind kind) const;
    QList<HealthEntry> checks() const { return m_board.checks(); }
    Health worstStatus() const { return m_board.worstStatus(); }
    qsizetype unwellCount() const { return qsizetype(m_services.unwell().size()); }
    bool isAwaitingCheck() const { return m_checks.anyAwaited(); }

private:
    using Member = ServiceSet::Member;

    Error admissionRefusal(const QString &name) const;
    Error placeRefusal(const ServiceSpec &spec) const;
    Member &install(ServiceSpec spec);
    Error request(const QString &name, QStringView verb, QString (ServiceView::*refusal)() const,
                  void (ServiceMachine::*action)());
    void forAll(void (ServiceMachine::*event)());

    void commit(Member &service);
    void update(Member &service);
    void reindex(Member &service);
    void progress();
    void watchTimeouts();
    void answerRefreshes();
    void setState(GroupState state);

    bool takeGivingUp(ServiceMachine &service);
    void endAdmission(Outcome trigger);
    void progressShutdown();
    bool isAbandonedAtDeadline(const ServiceMachine &service) const;
    void finish();

    Group m_group;
    HealthBoard m_board;
    ServiceSet m_services{m_group, m_board};
    SuccessorList m_successors{m_services};
    CheckSet m_checks{m_group, m_board};
    JobTracker m_jobs{m_group.spec.completion};
    Instant m_outerTimeout = Never;
    Ticket m_refreshedUpTo = 0;

    Outcome m_outcome;
    std::unique_ptr<ShutdownPlan> m_plan; // from stopServices() on
    Instant m_turnsBegan = Never;
    Instant m_latestThreadEnd{};
    bool m_defersDeadline = false;
};

} // namespace Steward::Private
