#pragma once

#include "control/replies/reply.h"

namespace Steward::Control {

enum class Order { Restart, Start, Stop };

std::unique_ptr<Reply> replyToStatus(const Group &controller);
std::unique_ptr<Reply> replyToWatch(const Group &controller);
std::unique_ptr<Reply> replyToOrder(const Group &controller, Order order, const QString &name);
// With no name, for every thread.
std::unique_ptr<Reply> replyToStacks(const Group &controller, const QString &name,
                                     StackReader &reader);

} // namespace Steward::Control
