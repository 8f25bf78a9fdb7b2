#pragma once

#include <QtGlobal>

#include <array>
#include <chrono>
#include <string_view>

// What Linux does in a way of its own. platform/linux has that way, and platform/posix/plain has
// one for macOS and the BSDs.
namespace Steward::Platform::Kernel {

// What Qt opens for one event loop.
int descriptorsForEventLoop();
// The most that a helper's launch has open at once.
int descriptorsForLaunch();

// Both ends are close-on-exec and non-blocking. Sets errno if it fails.
bool openPipe(std::array<int, 2> &ends);
// Both ends are close-on-exec.
bool openSocketPair(std::array<int, 2> &ends);
// As send() on one of those ends, but it raises no SIGPIPE. Safe between fork and exec.
qint64 sendQuietly(int socket, std::string_view bytes);

// Between fork and exec: marks `first` and all later descriptors as close-on-exec, if one call can.
bool closeAllOnExec(int first);
// Between fork and exec: has this process killed when its parent ends, if the system offers that.
void dieWithParent();

// A member of an existing group that may still be running, or 0 if it is known to hold only
// zombies. `likely` is the last answer, or at first the leader. Safe on any thread.
qint64 findLiveMember(qint64 group, std::chrono::steady_clock::time_point launched, qint64 likely);

} // namespace Steward::Platform::Kernel
