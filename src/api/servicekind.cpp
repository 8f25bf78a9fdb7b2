#include "runtime/run/run.h"

#include <Steward/servicekind.h>

namespace Steward {

Service serviceOfKind(const QString &name, ServiceKind kind)
{
    const auto start = [](const Context &context) {
        const std::shared_ptr<Private::Run> &run = Private::Run::behind(context);
        return run ? run->startKind() : Error();
    };
    return {.name = name,
            .start = start,
            .stop = [](QDeadlineTimer) { return Error(); },
            .kind = std::make_shared<const ServiceKind>(std::move(kind))};
}

} // namespace Steward
