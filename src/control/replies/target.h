#pragma once

#include "control/replies/reply.h"

#include <Steward/newsfeed.h>

namespace Steward::Control {

// A service, in the group that it belongs to.
struct Target
{
    Group group;
    ServiceInfo info;
};

// `name` may be "parent/child", to any depth.
std::optional<Target> findTarget(const Group &group, const QString &name);
std::unique_ptr<Reply> noSuchService(const QString &name);

// Null if the group has gone.
std::unique_ptr<NewsFeed> feedOf(const Group &group);

} // namespace Steward::Control
