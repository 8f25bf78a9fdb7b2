#pragma once

#include "machine/agenda.h"
#include "machine/checkset.h"
#include "machine/servicemachine.h"
#include "machine/stopsequence.h"

#include <QHash>

#include <map>

namespace Steward::Private {

// All the rules of supervision, with no thread, timer, clock or callback. Set the time, give it an
// event, then carry out its effects and come back at its next deadline.
class Machine
{
public:
    Machine(const GroupSpec &spec, quint32 seed, AwakeClock::ProcessorTime processorTime = {});
    Q_DISABLE_COPY_MOVE(Machine)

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

    // Shutdown, in machine_shutdown.cpp. stop() is drain() and then stopServices(); a Supervisor
    // inside a service gets the two apart, at its parent's trigger and at its turn.
    void stop(Outcome trigger);
    void startStopped(Outcome trigger);
    void drain();
    void stopServices(Instant stopBy, Instant abandonAt);

    // Gives a run's event to its service, unless the run is over.
    template <class... Parameters, class... Arguments>
    void deliver(RunId run, void (ServiceMachine::*event)(Parameters...), Arguments &&...arguments)
    {
        const auto entry = m_services.find(run.service);
        if (entry == m_services.end() || !entry->second.service.isCurrent(run))
            return;
        (entry->second.service.*event)(std::forward<Arguments>(arguments)...);
        commit(entry->second);
    }
    // For several events that have already happened. The shutdown's deadline comes after them all.
    void beforeTheDeadline(const std::function<void()> &deliverAll);
    // At the deadline, ahead of the event that ends the shutdown: what the run's children leave.
    void nameChildren(RunId run, const QList<UnfinishedService> &children);
    void setWaitingCalls(ServiceId id, qsizetype count);
    void callExpired(ServiceId id);
    void callsOverflowed(ServiceId id);
    void threadEnded(ServiceId id);
    void checkAnswered(CheckId id, const CheckResult &result);

    // The result of Context::waitFor(), or nothing while it must go on waiting.
    std::optional<Error> dependency(RunId waiter, const QString &name) const;

    const GroupSpec &spec() const { return m_group.spec; }
    GroupState state() const { return m_group.state; }
    bool isSupervisor() const { return !m_group.isController(); }
    bool isShuttingDown() const { return m_group.isShuttingDown(); }
    // Whether the shutdown has hundreds of threads to stop.
    bool stopsACrowd() const { return m_stopsACrowd; }
    Instant abandonAt() const { return m_group.clock.toReal(m_group.abandonAt); }
    const Outcome &trigger() const { return m_outcome; }
    bool hasDependantRuns(ServiceId id) const { return m_group.graph.hasDependantRuns(id); }
    bool hasLiveServices() const { return m_liveCount > 0; }
    std::optional<Outcome> outcome() const;
    // What Outcome::unfinished is, or would be if the deadline were now.
    QList<UnfinishedService> unfinished() const;
    ServiceId latestId() const { return m_latestId; }
    const ServiceMachine *find(const QString &name) const;
    const ServiceMachine &service(ServiceId id) const { return m_services.at(id).service; }
    QList<ServiceInfo> services() const;
    HealthReport report(ProbeKind kind) const;
    QList<HealthEntry> checks() const { return m_board.checks(); }
    Health worstStatus() const { return m_board.worstStatus(); }
    qsizetype unwellCount() const { return m_unwellCount; }
    bool isAwaitingCheck() const { return m_checks.anyAwaited(); }

private:
    struct Entry
    {
        Entry(Group &group, ServiceId id, ServiceSpec spec)
            : service(group, id, std::move(spec)) { }

        ServiceMachine service;
        // How the machine's indexes and counts have it now.
        Deadlines deadlines;
        Ticket owedTicket = NoTicket;
        ServiceMachine::Availability availability = ServiceMachine::Availability::NotYet;
        bool live = false;
        bool hasRun = false;
        bool unwell = false;
        bool madeUnableToStart = false;
    };

    Error admissionRefusal(const QString &name) const;
    Error dependencyRefusal(const ServiceSpec &spec) const;
    void linkDependencies(Entry &entry);
    Error request(const QString &name, QStringView verb, QString (ServiceMachine::*refusal)() const,
                  void (ServiceMachine::*action)());
    Entry *entryNamed(const QString &name);
    void commit(Entry &entry);
    void update(Entry &entry);
    void reindex(Entry &entry);
    void remove(Entry &entry);
    bool takeGivingUp(ServiceMachine &service);
    std::optional<Outcome> escalate(ServiceMachine &service);
    void endAdmission(Outcome trigger);
    bool isWorkDone() const;
    bool hasAllWorkFailed() const;
    void progress();
    void followGraph();
    void passTurns();
    void giveChildItsTurn(Entry &entry);
    void watchTimeouts();
    void endKeptThreads();
    void finish();
    void setState(GroupState state);

    Group m_group;
    std::map<ServiceId, Entry> m_services;
    QHash<QString, ServiceId> m_ids;
    ServiceId m_latestId = 0;
    HealthBoard m_board;
    CheckSet m_checks{m_group, m_board};

    Agenda<Instant, &Instant::max> m_realDeadlines;
    Agenda<Instant, &Instant::max> m_scheduleDeadlines;
    Agenda<Ticket, &std::numeric_limits<Ticket>::max> m_owedTickets;
    Instant m_outerTimeout = Never;
    Ticket m_refreshedUpTo = 0;
    qsizetype m_liveCount = 0;
    qsizetype m_runCount = 0;
    qsizetype m_unwellCount = 0;
    qsizetype m_unableToStartCount = 0;
    std::map<ServiceId, bool> m_work; // the runToCompletion services, and whether each is done
    QString m_latestCompleted;

    Outcome m_outcome;
    bool m_stoppingServices = false;
    bool m_defersDeadline = false;
    bool m_stopsACrowd = false;
    std::optional<StopSequence> m_turns; // a Controller's
    StopBudget m_childBudget{}; // a Supervisor's
    Instant m_lastCallAt = Never; // for children that still wait for their dependants then
};

} // namespace Steward::Private
