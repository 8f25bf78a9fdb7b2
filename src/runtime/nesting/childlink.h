#pragma once

#include "machine/group/machine.h"
#include "runtime/threads/afterunlock.h"

namespace Steward::Detail {
class GroupRef;
}

namespace Steward::Private {

class Nesting;

// Joins a run to the engine of a Supervisor that it has started. It is part of the parent engine's
// state, so its functions are called under the parent's lock.
class ChildLink
{
public:
    // `usersSupervisor` is null for one that is the service itself, and so ends with the run.
    // Any other is the user's to stop.
    ChildLink(RunId run, QString name, std::shared_ptr<Nesting> children,
              std::shared_ptr<Detail::GroupRef> usersSupervisor);

    RunId run() const { return m_run; }
    const std::shared_ptr<Nesting> &children() const { return m_children; }

    const std::shared_ptr<Detail::GroupRef> &usersSupervisor() const { return m_usersSupervisor; }

    void drain(AfterUnlock &afterUnlock) const;
    // Ends the children's shutdown now, and abandons those that are still live.
    void abandon(Instant now, AfterUnlock &afterUnlock) const;

    // The awake time at which the children are to be abandoned. It is set before the run's `stop`.
    Instant abandonAt() const { return m_abandonAt; }
    void setAbandonAt(Instant awake) { m_abandonAt = awake; }
    // For the run's `stop`: a future that finishes with stopped().
    QFuture<Error> awaitStop();
    void stopped(Machine &machine, AfterUnlock &afterUnlock);

    // Tells the machine, once, what the children have left unfinished.
    void report(Machine &machine);
    // Adds what report() would tell. Stuck children take the place of this service's own entry.
    void addUnreported(QList<UnfinishedService> &unfinished) const;

private:
    bool hasSomethingToReport() const;

    RunId m_run;
    QString m_name;
    std::shared_ptr<Nesting> m_children;
    std::shared_ptr<Detail::GroupRef> m_usersSupervisor;
    Instant m_abandonAt = Never;
    std::shared_ptr<QPromise<Error>> m_stopped;
    bool m_hasReported = false;
};

} // namespace Steward::Private
