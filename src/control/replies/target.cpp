#include "control/replies/target.h"

using namespace Qt::StringLiterals;

namespace Steward::Control {

namespace {

std::optional<ServiceInfo> infoIn(const Group &group, const QString &name)
{
    std::optional<ServiceInfo> info;
    group->use([&](const ServiceGroup &alive) { info = alive.serviceInfo(name); });
    return info;
}

} // namespace

// A service's own name may have a slash too, so each one is tried as the divide.
std::optional<Target> findTarget(const Group &group, const QString &name)
{
    if (std::optional<ServiceInfo> info = infoIn(group, name))
        return Target{group, std::move(*info)};
    for (qsizetype slash = name.indexOf(u'/'); slash >= 0; slash = name.indexOf(u'/', slash + 1)) {
        const std::optional<ServiceInfo> parent = infoIn(group, name.first(slash));
        const Group children = parent ? group->supervisorOf(parent->serial) : nullptr;
        if (auto child = children ? findTarget(children, name.sliced(slash + 1)) : std::nullopt)
            return child;
    }
    return std::nullopt;
}

std::unique_ptr<Reply> noSuchService(const QString &name)
{
    return refusal(
        u"no service has the name '%1'; `stewardctl status` lists the services, and then the checks"_s
            .arg(name));
}

std::unique_ptr<NewsFeed> feedOf(const Group &group)
{
    std::unique_ptr<NewsFeed> feed;
    group->use([&](const ServiceGroup &alive) { feed = std::make_unique<NewsFeed>(alive); });
    return feed;
}

} // namespace Steward::Control
