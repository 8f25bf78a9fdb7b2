#include "platform/thisprogram.h"

#include <csignal>

namespace Steward::Platform {

// SIG_IGN would be inherited.
void ignoreRequestsToEnd()
{
    struct sigaction action = {};
    action.sa_handler = [](int) {};
    action.sa_flags = SA_RESTART;
    sigemptyset(&action.sa_mask);
    for (const int number : {SIGHUP, SIGINT, SIGTERM})
        sigaction(number, &action, nullptr);
}

} // namespace Steward::Platform
