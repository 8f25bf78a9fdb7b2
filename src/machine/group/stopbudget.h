#pragma once

#include "machine/time.h"

namespace Steward::Private {

// The time that a shutdown has, and the points in it at which its turns become hurried.
struct StopBudget
{
    Instant began;
    Instant deadline;

    Instant part(int numerator, int denominator) const
    {
        return deadline - (deadline - began) / denominator * (denominator - numerator);
    }
    // Until then, one service may keep the others waiting.
    Instant hurryFrom() const { return part(4, 5); }
    // Then every service that is left is told to stop, whatever the order.
    Instant lastCall() const { return part(19, 20); }

    // The end of a turn that begins now, with others behind it that need `shares` in all.
    Instant turnEnd(Instant now, Instant::rep shares) const
    {
        return now < hurryFrom() ? hurryFrom() : shareEnd(now, shares);
    }
    Instant shareEnd(Instant now, Instant::rep shares) const
    {
        return std::min(now + (deadline - now) / shares, lastCall());
    }
};

} // namespace Steward::Private
