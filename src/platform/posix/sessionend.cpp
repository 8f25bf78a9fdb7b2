#include "platform/sessionend.h"

namespace Steward::Platform {

// Here a session ends with an ordinary quit, a signal or exit().
void callAtEndOfSession(void (*)()) { }

} // namespace Steward::Platform
