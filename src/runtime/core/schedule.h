#pragma once

#include "machine/time.h"

#include <memory>

namespace Steward::Private {

class Engine;

// The time that an engine's backoff, polls and sleep() follow. This class is the system's time. All
// that a manual clock needs besides is in the subclass Stepping. Safe on any thread.
class Schedule
{
public:
    Schedule() = default;
    virtual ~Schedule() = default;
    Q_DISABLE_COPY_MOVE(Schedule)

    // A manual schedule moves the engine on by itself, and needs no timer.
    virtual bool isManual() const { return false; }
    virtual Instant now(Instant real) const { return real; }
    virtual QDateTime wallTime() const { return QDateTime::currentDateTimeUtc(); }
    // Whether a sleep() on the calling thread waits for this schedule and not for real time.
    virtual bool governsSleep() const { return false; }

    virtual void engineStarted(const std::shared_ptr<Engine> &) { }
    // Marks work that is in flight. A manual clock does not move on while the result lives.
    virtual std::shared_ptr<const void> hold() { return nullptr; }
};

} // namespace Steward::Private
