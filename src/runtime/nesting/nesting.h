#pragma once

#include "runtime/nesting/childlink.h"
#include "runtime/run/run.h"

#include <map>

namespace Steward::Private {

// An engine's place among nested engines, when Supervisors run as services. A parent's lock may be
// held while a child's is taken, and never the other way round.
class Nesting
{
public:
    // The run whose work this engine is.
    struct Parent
    {
        std::weak_ptr<Nesting> nesting{};
        RunId run{};
        QString path{}; // "grandparent/parent/"
    };

    explicit Nesting(RunHost &host) : m_host(host) { }

    RunHost &host() const { return m_host; }
    // Keeps the whole engine alive.
    std::shared_ptr<Nesting> shared() { return {m_host.shared_from_this(), this}; }

    // Under the engine's lock.
    const Parent &parent() const { return m_parent; }
    void setParent(Parent parent) { m_parent = std::move(parent); }
    // Null unless that run has children.
    ChildLink *linkOf(RunId run);
    // The run has ended, and its children with it.
    void unlink(Transaction &transaction, RunId run);
    // At the shutdown deadline, stuck children are reported first, so that the Outcome names them
    // and not their Supervisor.
    void reportStuckChildren(Transaction &transaction);
    void tellParentOfHealth(Transaction &transaction) const;
    void tellParentOfStop(Transaction &transaction) const;
    // Those of this engine and of all that are inside it, under names such as "parent/child".
    QList<ServiceInfo> listServices(const Machine &machine, const QString &path = {}) const;

    // With no lock held.
    // This engine's service has joined that engine, though there may be no run to start it yet.
    void setHolder(std::weak_ptr<Nesting> holder, ServiceId service);
    // The nearest running engine that is about to start this one as a service, or null.
    std::shared_ptr<RunHost> startingHost() const;
    // Stops this engine's own services, by deadlines of its parent's or its owner's.
    void stopServices(Instant stopBy, Instant abandonAt);
    // Who the children of that run have as their parent.
    Parent asParent(const Run &run);
    void adopt(Run &run, const std::shared_ptr<Nesting> &children);
    // The `stop` of that run.
    void stopChildren(Run &run, QDeadlineTimer deadline);
    void childrenStopped(RunId run);
    // Every engine that was adopted and still exists, even if its run has ended.
    std::vector<std::shared_ptr<Nesting>> children() const;
    bool isPartOf(const RunHost &other) const;
    // What Outcome::unfinished would be if the deadline were now, with stuck children at any depth.
    QList<UnfinishedService> unfinished() const;

private:
    RunHost &m_host;
    Parent m_parent;
    std::weak_ptr<Nesting> m_holder;
    ServiceId m_heldAs = 0;
    std::map<ServiceId, ChildLink> m_links;
    std::vector<std::weak_ptr<Nesting>> m_children;
};

} // namespace Steward::Private
