#pragma once

#include "machine/work.h"
#include "runtime/run/run.h"

#include <Steward/detail/work.h>

namespace Steward::Private {

// One piece of work that a service has accepted. Times are awake times.
struct WorkEntry
{
    Instant deadline(Instant earlierFinish) const;
    Callback callback() const;

    std::shared_ptr<Detail::Work> work;
    Instant since;
    std::weak_ptr<const Run> caller{};
    quint64 number = 0;
    Instant earlierFinish{}; // once it has begun: when earlier work last finished
    bool isOverdue = false;
    bool callerWasEnding = false;
};

} // namespace Steward::Private
