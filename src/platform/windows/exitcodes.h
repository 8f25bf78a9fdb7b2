#pragma once

#include <QString>

namespace Steward::Platform {

// The exit code that QProcess::kill() gives, and that QProcess reports as a crash.
inline constexpr quint32 KilledCode = 0xF291;

// For example "exited with code 3", or "crashed with 0xC0000005 (access violation)".
QString describeExitCode(quint32 code);

} // namespace Steward::Platform
