#include "machine/group/successorlist.h"

namespace Steward::Private {

bool SuccessorList::hasToWait(const ServiceSpec &spec) const
{
    return m_services.find(spec.name)
           || std::ranges::any_of(spec.dependsOn,
                                  [this](const QString &name) { return contains(name); });
}

const ServiceSpec *SuccessorList::dependantOf(const QString &name) const
{
    const auto dependant = std::ranges::find_if(
        m_specs, [&](const ServiceSpec &spec) { return spec.dependsOn.contains(name); });
    return dependant == m_specs.end() ? nullptr : &*dependant;
}

qsizetype SuccessorList::extraCount() const
{
    return std::ranges::count_if(
        m_specs, [this](const ServiceSpec &spec) { return !m_services.find(spec.name); });
}

std::optional<ServiceSpec> SuccessorList::takeDue()
{
    const auto due =
        std::ranges::find_if(m_specs, [this](const ServiceSpec &spec) { return !hasToWait(spec); });
    if (due == m_specs.end())
        return std::nullopt;
    ServiceSpec spec = std::move(*due);
    m_specs.erase(due);
    return spec;
}

std::vector<ServiceSpec>::const_iterator SuccessorList::find(const QString &name) const
{
    return std::ranges::find(m_specs, name, &ServiceSpec::name);
}

} // namespace Steward::Private
