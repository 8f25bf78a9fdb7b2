#pragma once

#include <QString>

namespace Steward::Ctl {

enum class ExitCode {
    Success = 0,
    No = 1, // the application is not ready, or the request failed
    Usage = 2,
    Unreachable = 3, // nothing answers, or the file cannot be read
};

// Thrown to end the program. main() prints the reason.
struct Failure
{
    ExitCode code;
    QString reason;
};

} // namespace Steward::Ctl
