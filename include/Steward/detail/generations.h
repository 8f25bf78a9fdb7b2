#pragma once

// What Generational's templates are made of. Nothing here is for users.
/// \cond

#include <Steward/service.h>

namespace Steward::Detail {

// A Generational, whatever its type of resource.
class Generations;

struct ResourceCallbacks
{
    std::function<Error(Context, std::shared_ptr<void> &)> build;
    std::function<Error(void *, QDeadlineTimer)> release;
    std::function<CheckResult(void *)> probe;
};

STEWARD_CORE_EXPORT std::shared_ptr<Generations> makeGenerations();
STEWARD_CORE_EXPORT Service generationalService(const std::shared_ptr<Generations> &generations,
                                                const QString &name, ResourceCallbacks callbacks);
STEWARD_CORE_EXPORT Error lease(Generations &generations, const std::function<Error(void *)> &use);
STEWARD_CORE_EXPORT quint64 liveGeneration(const Generations &generations);

} // namespace Steward::Detail

/// \endcond
