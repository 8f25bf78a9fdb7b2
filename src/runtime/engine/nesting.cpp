#include "runtime/engine/nesting.h"

namespace Steward::Private {

ChildLink &Nesting::adopt(RunId run, const QString &name, const std::shared_ptr<Engine> &children)
{
    Q_ASSERT(!m_links.contains(run.service));
    std::erase_if(m_children, std::mem_fn(&std::weak_ptr<Engine>::expired));
    m_children.push_back(children);
    return m_links.try_emplace(run.service, run, name, children).first->second;
}

ChildLink *Nesting::linkOf(RunId run)
{
    const auto link = m_links.find(run.service);
    return link != m_links.end() && link->second.run() == run ? &link->second : nullptr;
}

std::vector<std::shared_ptr<Engine>> Nesting::children() const
{
    std::vector<std::shared_ptr<Engine>> engines;
    for (const std::weak_ptr<Engine> &weak : m_children) {
        if (std::shared_ptr<Engine> engine = weak.lock())
            engines.push_back(std::move(engine));
    }
    return engines;
}

} // namespace Steward::Private
