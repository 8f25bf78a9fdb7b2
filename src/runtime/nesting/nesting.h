#pragma once

#include "runtime/nesting/childlink.h"
#include "runtime/nesting/newsdesk.h"
#include "runtime/run/run.h"

#include <map>

namespace Steward::Private {

// An engine's place among nested engines, when services start Supervisors. A parent's lock may be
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

    Nesting(RunHost &host, const NewsDesk &news) : m_host(host), m_news(news) { }

    RunHost &host() const { return m_host; }
    // Keeps the whole engine alive.
    std::shared_ptr<Nesting> shared() { return {m_host.shared_from_this(), this}; }

    // Under the engine's lock.
    const Parent &parent() const { return m_parent; }
    void setParent(Parent parent) { m_parent = std::move(parent); }
    // Null unless that run's service is a Supervisor.
    ChildLink *linkOf(RunId run);
    // The oldest of those that the service's run has started and that has not stopped, or null.
    std::shared_ptr<Detail::GroupRef> usersSupervisorOf(ServiceId service) const;
    // The run has ended. A Supervisor of the user's that runs on belongs to it no longer.
    void unlink(Transaction &transaction, RunId run);
    // At the shutdown deadline, stuck children are reported first, so that the Outcome names them
    // and not their Supervisor.
    void reportStuckChildren(Transaction &transaction);
    // As the shutdown begins: the children that earlier runs have abandoned, and that are still at
    // work, are unfinished.
    void reportLeftBehind(Transaction &transaction) const;
    // Does not wait for the children to tell of their health, as that may be on its way.
    void followAllHealth(Transaction &transaction) const;
    void tellParentOfHealth(Transaction &transaction) const;
    void tellParentOfStop(Transaction &transaction);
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
    // See ChildLink for the last argument.
    void adopt(Run &run, const std::shared_ptr<Nesting> &children,
               const std::shared_ptr<Detail::GroupRef> &usersSupervisor);
    // The `stop` of that run.
    void stopChildren(Run &run, QDeadlineTimer deadline);
    void childrenStopped(RunId run);
    // Every engine that was adopted and still exists, even if its run has ended.
    std::vector<std::shared_ptr<Nesting>> children() const;
    bool isPartOf(const RunHost &other) const;
    // What Outcome::unfinished would be if the deadline were now, with stuck children at any depth.
    QList<UnfinishedService> unfinished() const;

private:
    using Links = std::multimap<ServiceId, ChildLink>;

    void followHealth(Transaction &transaction, ServiceId service) const;
    void keepIfStillAtWork(ServiceId service, const std::shared_ptr<Nesting> &stopped);
    // Of an engine that has stopped: the services whose abandoned runs have yet to end.
    QStringList stillAtWork() const;
    void childStopped(RunId run, const Nesting &child);
    void leaveParent();

    RunHost &m_host;
    const NewsDesk &m_news;
    Parent m_parent;
    std::weak_ptr<Nesting> m_holder;
    ServiceId m_heldAs = 0;
    Links m_links;
    // Supervisors that have stopped, but whose abandoned children may still be at work.
    std::multimap<ServiceId, std::weak_ptr<Nesting>> m_leftBehind;
    std::vector<std::weak_ptr<Nesting>> m_children;
};

} // namespace Steward::Private
