#include "runtime/run/callbackscope.h"
#include "runtime/run/rundriver.h"

#include <Steward/servicekind.h>

namespace Steward {

using namespace Private;

Service serviceOfKind(const QString &name, ServiceKind kind)
{
    const auto start = [](const Context &context) {
        const std::shared_ptr<Run> &run = Run::behind(context);
        RunDriver *driver = run ? CallbackScope::driverIn(*run, Step::Start) : nullptr;
        return driver ? driver->startKind() : Error();
    };
    return {.name = name,
            .start = start,
            .stop = [](QDeadlineTimer) { return Error(); },
            .kind = std::make_shared<const ServiceKind>(std::move(kind))};
}

} // namespace Steward
