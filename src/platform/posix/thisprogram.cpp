#include "platform/thisprogram.h"

#include <array>
#include <csignal>

namespace Steward::Platform {

namespace {

constexpr std::array RequestsToEnd{SIGHUP, SIGINT, SIGTERM};

void maskRequestsToEnd(int how)
{
    sigset_t requests;
    sigemptyset(&requests);
    for (const int number : RequestsToEnd)
        sigaddset(&requests, number);
    sigprocmask(how, &requests, nullptr);
}

} // namespace

void holdRequestsToEnd(QProcess &child)
{
    child.setChildProcessModifier([users = child.childProcessModifier()] {
        maskRequestsToEnd(SIG_BLOCK);
        if (users)
            users();
    });
}

// SIG_IGN would be inherited.
void ignoreRequestsToEnd()
{
    struct sigaction action = {};
    action.sa_handler = [](int) {};
    action.sa_flags = SA_RESTART;
    sigemptyset(&action.sa_mask);
    for (const int number : RequestsToEnd)
        sigaction(number, &action, nullptr);
    maskRequestsToEnd(SIG_UNBLOCK);
}

} // namespace Steward::Platform
