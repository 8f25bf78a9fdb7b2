#pragma once

#include "runtime/run/childlink.h"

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
        std::weak_ptr<Engine> engine{};
        RunId run{};
        QString path{}; // "grandparent/parent/"
    };

    // Where this engine's service was added. That is known before there is a run to start it.
    struct Host
    {
        std::weak_ptr<Engine> engine{};
        ServiceId service = 0;
    };

    const Parent &parent() const { return m_parent; }
    void setParent(Parent parent) { m_parent = std::move(parent); }
    const Host &host() const { return m_host; }
    void setHost(Host host) { m_host = std::move(host); }

    ChildLink &adopt(RunId run, const QString &name, const std::shared_ptr<Engine> &children);
    // Null unless that run has children.
    ChildLink *linkOf(RunId run);
    void unlink(RunId run) { m_links.erase(run.service); }
    std::map<ServiceId, ChildLink> &links() { return m_links; }
    // Every engine that was adopted and still exists, even if its run has ended.
    std::vector<std::shared_ptr<Engine>> children() const;

private:
    Parent m_parent;
    Host m_host;
    std::map<ServiceId, ChildLink> m_links;
    std::vector<std::weak_ptr<Engine>> m_children;
};

} // namespace Steward::Private
