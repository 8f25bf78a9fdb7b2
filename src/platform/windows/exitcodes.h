#pragma once

#include <QString>

namespace Steward::Platform {

// For example "exited with code 3", or "crashed with 0xC0000005 (access violation)".
QString describeExitCode(quint32 code);

} // namespace Steward::Platform
