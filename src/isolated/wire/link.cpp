#include "isolated/wire/link.h"

namespace Steward::Isolation {

Ring Link::work() const
{
    auto &ring = memory().work;
    return {ring.state, ring.bytes, ringerOf(Bell::ChildsWorker), ringerOf(Bell::Host)};
}

Ring Link::control() const
{
    auto &ring = memory().control;
    return {ring.state, ring.bytes, ringerOf(Bell::ChildsControl), ringerOf(Bell::Host)};
}

Ring Link::news() const
{
    auto &ring = memory().news;
    return {ring.state, ring.bytes, ringerOf(Bell::Host), ringerOf(Bell::ChildsWriter)};
}

std::function<void()> Link::ringerOf(Bell bell) const
{
    return [this, bell] { m_shared.ring(std::size_t(bell)); };
}

} // namespace Steward::Isolation
