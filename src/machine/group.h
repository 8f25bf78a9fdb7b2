#pragma once

#include "machine/awakeclock.h"
#include "machine/dependencygraph.h"
#include "machine/effect.h"
#include "machine/occupation.h"
#include "machine/spec.h"

#include <random>
#include <vector>

namespace Steward::Private {

inline Error abandonment()
{
    return {Error::Kind::Timeout, QStringLiteral("abandoned: still busy at the shutdown deadline")};
}

// What the services and checks of one machine share.
struct Group
{
    GroupSpec spec;
    std::minstd_rand random;
    AwakeClock clock;
    // Gives nothing for a run whose probes are not called on its thread.
    std::function<std::optional<Occupation>(RunId)> occupationOf{};
    Now now{};
    DependencyGraph graph{};
    GroupState state = GroupState::NeverStarted;
    Instant stoppingSince = Never;
    Instant abandonAt = Never;
    bool endsThreads = false; // the last stage of a shutdown has come
    Ticket latestTicket = 0;
    quint64 revision = 0;
    quint64 failureCount = 0;
    QList<UnfinishedService> unfinished{};
    bool healthChanged = false; // since that was last told
    std::vector<Effect> effects{};

    bool isController() const { return spec.kind == GroupSpec::Kind::Controller; }
    bool hasStarted() const { return state != GroupState::NeverStarted; }
    bool isShuttingDown() const { return state >= GroupState::Stopping; }
    bool hasStopped() const { return state == GroupState::Stopped; }

    template <class E>
    void add(E effect)
    {
        effects.emplace_back(std::move(effect));
    }

    // Nothing is told after Stopped, though abandoned runs are still cleaned up.
    template <class E>
    void tell(E news)
    {
        if (!hasStopped())
            add(std::move(news));
    }
};

} // namespace Steward::Private
