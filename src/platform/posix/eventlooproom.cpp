#include "platform/eventlooproom.h"

#include "platform/posix/descriptors.h"
#include "platform/posix/kernel.h"

namespace Steward::Platform {

struct EventLoopRoom::Private : DescriptorReservation
{
    using DescriptorReservation::DescriptorReservation;
};

QString EventLoopRoom::rationed()
{
    return QStringLiteral("file descriptors");
}

EventLoopRoom::EventLoopRoom(int wanted)
    : d(std::make_unique<Private>(wanted * Kernel::descriptorsForEventLoop()))
{
}

EventLoopRoom::~EventLoopRoom() = default;

int EventLoopRoom::count() const
{
    return d->count() / Kernel::descriptorsForEventLoop();
}

bool EventLoopRoom::leavesPlenty() const
{
    return d->leavesPlenty();
}

} // namespace Steward::Platform
