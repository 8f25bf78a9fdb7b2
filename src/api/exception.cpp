#include "platform/exceptiontype.h"
#include "values/error_p.h"

namespace Steward {

Error Error::fromCurrentException(const QString &thrower)
{
    return Private::describeCurrentException(thrower, Platform::currentExceptionType);
}

} // namespace Steward
