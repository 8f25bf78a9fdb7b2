#pragma once

// What the machine and a service's queue of work say to each other. Work is whatever the service
// has accepted: calls, posts, and tasks with a time limit.

#include "machine/time.h"

#include <Steward/error.h>

namespace Steward::Private {

// How long a call may go without earlier work finishing, if its caller gives no timeout.
inline constexpr Duration DefaultCallTimeout{5'000};

inline QString numberOfCalls(qsizetype count)
{
    return count == 1 ? QStringLiteral("1 call") : QStringLiteral("%1 calls").arg(count);
}

inline Error neverRan(qsizetype count)
{
    return {Error::Kind::Unavailable, numberOfCalls(count) + QStringLiteral(" never ran")};
}

// What work that is offered now can expect.
enum class CallAvailability : quint8 { Running, Coming, NotStarted, None };

struct WorkOrder
{
    CallAvailability availability = CallAvailability::NotStarted;
    // The current run may begin waiting work. If another run is coming, only what waited when this
    // one stopped being Running.
    bool executes = false;
    // No decision depends on the work, so the queue need not report each change. Any other order is
    // answered with a report.
    bool isQuiet = false;

    bool operator==(const WorkOrder &) const = default;
};

// Times are awake times.
struct WorkReport
{
    qsizetype waiting = 0;
    qsizetype begun = 0; // and not past its timeout
    Instant nextSince = Never; // when the work that the run would begin next was accepted
    Instant begunSince{}; // the same for the latest that has begun
    Instant lastFinish{};
    bool isFull = false;

    // Since the last report.
    qsizetype expired = 0; // its caller could wait no longer, and it never ran
    qsizetype dropped = 0; // it was for this run alone, and never ran
    qsizetype cutShort = 0;
    bool fellBehind = false; // some was refused, or timed out
};

} // namespace Steward::Private
