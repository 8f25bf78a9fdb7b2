#pragma once

#include "machine/healthviews.h"
#include "machine/service/relapsetracker.h"
#include "machine/service/workledger.h"

namespace Steward::Private {

// What a service is to those that wait for it.
enum class Availability : quint8 { NotYet, Ready, Ended };
// What a manual clock has to wait for.
enum class Activity { Idle, Starting, InRun, Probing, Ending, Stuck };

// What a service's state means to others. It changes nothing, and is made for one question.
class ServiceView
{
public:
    struct Facts
    {
        const Group &group;
        const ServiceSpec &spec;
        const ServiceInfo &info;
        const CheckResult &readiness; // as last published
        const ServiceRun *run;
        const WorkLedger *work; // null if it has never had any
        const RelapseTracker *relapses; // null if it has never failed after a clean start
        const QString &unwellChildren;
        Sequel sequel;
        bool isFailing;
        bool isDetaching;
        bool isThreadEnding;
    };

    explicit ServiceView(const Facts &facts) : m_facts(facts) { }

    HealthViews health() const;
    DependencyStatus dependencyStatus() const;
    Availability availability() const;
    bool isReady() const;
    CallAvailability callAvailability() const;
    Activity activity() const;
    // Empty if it would be accepted.
    QString restartRefusal() const;
    QString switchRefusal() const;
    // Whether it is between two runs, or before the first, with nothing but a wait in the way.
    bool wantsAnotherRun() const;

private:
    HealthViews ownHealth() const;
    HealthViews runningHealth() const;
    HealthViews stuckHealth() const;
    HealthViews waitingHealth() const;
    HealthViews offHealth(const QString &why) const;
    std::optional<Obstacle> obstacle() const;

    ServiceId id() const { return m_facts.info.serial; }
    ServiceState state() const { return m_facts.info.state; }
    const DependencyGraph &graph() const { return m_facts.group.graph; }
    bool isEnding() const { return m_facts.run && m_facts.run->phase.isEnding(); }
    bool isDone() const;
    bool isCancelled() const { return !m_facts.run || m_facts.run->phase.isCancelled(); }
    bool isStuck() const { return m_facts.run && m_facts.run->stop.isWrittenOff(); }
    bool isLeavingForGood() const { return m_facts.group.isShuttingDown() || m_facts.isDetaching; }

    const Facts m_facts;
};

} // namespace Steward::Private
