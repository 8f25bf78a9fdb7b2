#pragma once

// What the simulated runtime knows: which callbacks are under way, and which threads exist. It is
// learnt from effects and answers alone, never by asking the machine.

#include "scenario.h"

#include "machine/machine.h"

namespace Testing {

struct RunRecord
{
    RunId id{};
    // Each of these is owed an answer.
    bool inStart = true;
    bool inRun = false;
    bool inStop = false;
    bool inCleanUp = false;
    std::array<bool, 3> inProbe{}; // by ProbeKind

    bool startedCleanly = false;
    bool admitted = false;
    bool cancelled = false;
    bool toldToStop = false;
    bool abandoned = false;
    bool lostItsThread = false;
    bool waiting = false;

    bool isUp() const { return admitted && !cancelled; }
    bool isInCallback() const
    {
        return inStart || inRun || inStop || std::ranges::any_of(inProbe, std::identity());
    }
};

struct ServiceRecord
{
    ServiceSpec spec{};
    std::optional<RunRecord> run{};
    RunId previousRun{};
    bool hasOwnThread = false;
    bool threadIsEnding = false;
    bool borrowedThreadIsGone = false;
    int waitingCalls = 0;

    bool isLive() const { return run || hasOwnThread; }
};

struct World
{
    static constexpr Instant Zero{1h};

    Instant now = Zero;
    Duration paused{};
    std::map<ServiceId, ServiceRecord> services{};
    std::vector<bool> inCheck{};
};

} // namespace Testing
