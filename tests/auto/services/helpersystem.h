#pragma once

// What helperprogram needs from the system.

#include <string>
#include <vector>

namespace System {

using Arguments = std::vector<std::string>;

/// Gives the arguments in UTF-8. From now on the streams are binary, and a crash leaves no dump.
Arguments begin(int argc, char *argv[]);
long processId();
/// Starts a second helper with these arguments, which shares the streams.
void startAnother(const Arguments &arguments);

/// Holds the request to end back until awaitRequestToEnd(). Without that, it is ignored.
void holdRequestToEnd(int signal);
void awaitRequestToEnd();

[[noreturn]] void crash();
/// Prints the process id, and does what a mode of this system alone asks for. Returns whether that
/// worked.
bool perform(const Arguments &arguments);

} // namespace System
