#pragma once

#include "machine/effect.h"

#include <set>
#include <unordered_map>
#include <vector>

namespace Steward::Private {

// The root cause of a wait: a service that is not simply on its way.
struct Obstacle
{
    enum class Why { Failing, Failed, Stopped, Off };

    QString service;
    Why why = Why::Failing;

    bool operator==(const Obstacle &) const = default;
    QString description() const;
};

// What a service is to its dependants and to its dependencies.
struct DependencyStatus
{
    bool isReady = false; // dependants may start
    bool serves = false; // dependants that have started may go on
    bool hasRun = false; // and its dependencies have to outlast that run
    bool hasFailed = false; // its run, or one that it depends on
    std::optional<Obstacle> fault{}; // it is down because of a failure or an unasked end
    std::optional<Obstacle> halt{}; // it will not come unless somebody acts

    bool operator==(const DependencyStatus &) const = default;
};

// Which services depend on which. It sums up each service's neighbours as they change, so that no
// question costs more with many of them, and it lists the services that a change concerns.
// A service with no neighbours takes no room.
class DependencyGraph
{
public:
    // Post the status of both afterwards.
    void link(ServiceId dependant, ServiceId dependency, const QString &dependencysName);
    void remove(ServiceId id);
    bool contains(ServiceId id) const { return m_nodes.contains(id); }
    void post(ServiceId id, const DependencyStatus &status);
    // A service whose neighbours have changed. Dependencies come before their dependants.
    std::optional<ServiceId> takeAffected();

    const std::set<ServiceId> &dependenciesOf(ServiceId id) const { return at(id).dependencies; }
    const std::set<ServiceId> &dependantsOf(ServiceId id) const { return at(id).dependants; }

    bool areDependenciesReady(ServiceId id) const { return at(id).notReady.empty(); }
    bool hasLostADependency(ServiceId id) const { return !at(id).notServing.empty(); }
    bool hasFailedDependency(ServiceId id) const { return !at(id).failed.empty(); }
    bool hasDependantRuns(ServiceId id) const { return at(id).dependantRuns > 0; }
    std::optional<Obstacle> faultBefore(ServiceId id) const;
    std::optional<Obstacle> haltBefore(ServiceId id) const;
    // Such as "waiting for 'bus', 'db'". Empty if they are all ready.
    QString describeWait(ServiceId id) const;

private:
    struct Node
    {
        QString name; // if it has dependants
        DependencyStatus status;
        std::set<ServiceId> dependencies;
        std::set<ServiceId> dependants;

        // Which of its dependencies are so.
        std::set<ServiceId> notReady;
        std::set<ServiceId> notServing;
        std::set<ServiceId> failed;
        std::set<ServiceId> faulty;
        std::set<ServiceId> halted;
        qsizetype dependantRuns = 0;

        void note(ServiceId dependency, const DependencyStatus &status);
    };

    const Node &at(ServiceId id) const;

    std::unordered_map<ServiceId, Node> m_nodes;
    std::set<ServiceId> m_affected;
};

} // namespace Steward::Private
