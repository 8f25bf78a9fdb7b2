#include "runtime/core/sharedmachine.h"

#include "platform/thisprocess.h"
#include "runtime/threads/realtime.h"

namespace Steward::Private {

namespace {

GroupSpec following(const Schedule &schedule, GroupSpec spec)
{
    spec.hasManualClock = schedule.isManual();
    return spec;
}

} // namespace

SharedMachine::SharedMachine(GroupSpec spec, std::unique_ptr<Schedule> schedule)
    : m_schedule(std::move(schedule)),
      m_machine(following(*m_schedule, spec), quint32(realNow().time_since_epoch().count()),
                Platform::processorTime)
{
}

} // namespace Steward::Private
