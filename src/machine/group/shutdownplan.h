#pragma once

#include "machine/group/serviceset.h"
#include "machine/group/stopbudget.h"

namespace Steward::Private {

// Gives each run of a group its turn to stop, well before one deadline. It only keeps the order and
// the times; its owner stops them. All times are awake times.
class ShutdownPlan
{
public:
    struct Turn
    {
        ServiceId service;
        Instant stopBy;
        Instant overtakeAt = Never; // if the plan leaves that to the service
    };

    ShutdownPlan() = default;
    virtual ~ShutdownPlan() = default;
    Q_DISABLE_COPY_MOVE(ShutdownPlan)

    // After each event of a service.
    virtual void note(const ServiceMachine &service) = 0;
    // Ends the current turn if its time is up. Gives the service that is overtaken by that, if any.
    virtual std::optional<ServiceId> endLateTurn(Instant /*now*/) { return std::nullopt; }
    // A run that seems hung gets no more than an equal share of the time.
    virtual std::vector<Turn> beginTurns(Instant now, const ServiceSet &services) = 0;
    // When those two have to be called next.
    virtual Instant nextDeadline() const = 0;
};

} // namespace Steward::Private
