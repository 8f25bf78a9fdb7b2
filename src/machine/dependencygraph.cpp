#include "machine/dependencygraph.h"

using namespace Qt::StringLiterals;

namespace Steward::Private {

namespace {

constexpr std::size_t MostNamesInAWait = 8;

void setMember(std::set<ServiceId> &set, ServiceId id, bool isMember)
{
    if (isMember)
        set.insert(id);
    else
        set.erase(id);
}

} // namespace

QString Obstacle::description() const
{
    switch (why) {
    case Why::Failing:
    case Why::Failed:
        return u"'%1' has failed"_s.arg(service);
    case Why::Stopped:
        return u"'%1' has stopped"_s.arg(service);
    case Why::Off:
        break;
    }
    return u"'%1' is switched off"_s.arg(service);
}

void DependencyGraph::Node::note(ServiceId dependency, const DependencyStatus &status)
{
    setMember(notReady, dependency, !status.isReady);
    setMember(notServing, dependency, !status.serves);
    setMember(failed, dependency, status.hasFailed);
    setMember(faulty, dependency, status.fault.has_value());
    setMember(halted, dependency, status.halt.has_value());
}

void DependencyGraph::link(ServiceId dependant, ServiceId dependency,
                           const QString &dependencysName)
{
    Q_ASSERT(dependency < dependant);
    Node &above = m_nodes[dependant];
    Node &below = m_nodes[dependency];
    Q_ASSERT(!above.status.hasRun);
    below.name = dependencysName;
    below.dependants.insert(below.dependants.end(), dependant);
    above.dependencies.insert(dependency);
    above.note(dependency, below.status);
}

void DependencyGraph::remove(ServiceId id)
{
    if (!contains(id))
        return;
    post(id, {.isReady = true, .serves = true});
    const Node node = std::move(m_nodes.extract(id).mapped());
    for (const ServiceId dependant : node.dependants)
        m_nodes.at(dependant).dependencies.erase(id);
    for (const ServiceId dependency : node.dependencies)
        m_nodes.at(dependency).dependants.erase(id);
    m_affected.erase(id);
}

void DependencyGraph::post(ServiceId id, const DependencyStatus &status)
{
    Node &node = m_nodes.at(id);
    if (std::exchange(node.status.hasRun, status.hasRun) != status.hasRun) {
        for (const ServiceId dependency : node.dependencies) {
            if ((m_nodes.at(dependency).dependantRuns += status.hasRun ? 1 : -1) == 0)
                m_affected.insert(dependency);
        }
    }
    if (node.status == status)
        return;
    node.status = status;
    for (const ServiceId dependant : node.dependants) {
        m_nodes.at(dependant).note(id, status);
        m_affected.insert(m_affected.end(), dependant);
    }
}

std::optional<ServiceId> DependencyGraph::takeAffected()
{
    if (m_affected.empty())
        return std::nullopt;
    return m_affected.extract(m_affected.begin()).value();
}

std::optional<Obstacle> DependencyGraph::faultBefore(ServiceId id) const
{
    const std::set<ServiceId> &faulty = at(id).faulty;
    return faulty.empty() ? std::nullopt : at(*faulty.begin()).status.fault;
}

std::optional<Obstacle> DependencyGraph::haltBefore(ServiceId id) const
{
    const std::set<ServiceId> &halted = at(id).halted;
    return halted.empty() ? std::nullopt : at(*halted.begin()).status.halt;
}

QString DependencyGraph::describeWait(ServiceId id) const
{
    const std::set<ServiceId> &awaited = at(id).notReady;
    QStringList names;
    for (const ServiceId dependency : awaited) {
        if (std::size_t(names.size()) == MostNamesInAWait) {
            names.last() += u" and %1 more"_s.arg(awaited.size() - MostNamesInAWait);
            break;
        }
        names.append(u'\'' + at(dependency).name + u'\'');
    }
    return names.isEmpty() ? QString() : u"waiting for "_s + names.join(u", ");
}

const DependencyGraph::Node &DependencyGraph::at(ServiceId id) const
{
    static const Node *const alone = new Node; // never destroyed, as a stuck run may end at exit
    const auto node = m_nodes.find(id);
    return node == m_nodes.end() ? *alone : node->second;
}

} // namespace Steward::Private
