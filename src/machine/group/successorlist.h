#pragma once

#include "machine/group/serviceset.h"

namespace Steward::Private {

// The children that were attached in place of ones that are still being detached, and those that
// depend on them. Each joins the set when its turn has come, so no name is ever in it twice.
class SuccessorList
{
public:
    explicit SuccessorList(const ServiceSet &services) : m_services(services) { }

    bool contains(const QString &name) const { return find(name) != m_specs.end(); }
    // Whether that child cannot join yet.
    bool hasToWait(const ServiceSpec &spec) const;
    // Null if none of them depends on that name.
    const ServiceSpec *dependantOf(const QString &name) const;
    // How many of them replace no child.
    qsizetype extraCount() const;

    void add(ServiceSpec spec) { m_specs.push_back(std::move(spec)); }
    void remove(const QString &name) { m_specs.erase(find(name)); }
    std::optional<ServiceSpec> takeDue();
    std::vector<ServiceSpec> takeAll() { return std::exchange(m_specs, {}); }

private:
    std::vector<ServiceSpec>::const_iterator find(const QString &name) const;

    const ServiceSet &m_services;
    std::vector<ServiceSpec> m_specs;
};

} // namespace Steward::Private
