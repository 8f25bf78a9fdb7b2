#include <Steward/servicekind.h>

namespace Steward {

Service serviceOfKind(const QString &name, ServiceKind kind)
{
    return {.name = name, .kind = std::make_shared<const ServiceKind>(std::move(kind))};
}

} // namespace Steward
