#pragma once

#include <Steward/service.h>

#include <QtCore/QProcess>

namespace Steward {

/// A helper program, for processService().
struct Process
{
    QString program{}; ///< A path, or a name to look for in `PATH`. No shell is involved.
    QStringList arguments{}; ///< They reach the program unchanged.
    /// Called on the service's thread with each run's QProcess, before it is started. Set the
    /// environment or the directory here, and connect what reads the output.
    std::function<void(QProcess &)> configure{};
};

/// A service that runs a program, in a process group of its own. Safe on any thread.
///
/// It has started when the program has. A failure to launch, a crash, or an exit that was not asked
/// for fails the run, with the end of the error output as the cause. Stopping terminates the group
/// and closes the program's input, then kills it shortly before the deadline. The program does not
/// outlive this process.
///
/// Set the other fields of the result as for any Service. A `start` that you set runs before the
/// program, and a `stop` once it has ended; `run` is refused.
STEWARD_CORE_EXPORT Service processService(const QString &name, Process process);

/// The QProcess of the processService() whose probe, guarded slot or posted function is under way
/// on the calling thread. Null anywhere else.
STEWARD_CORE_EXPORT QProcess *currentProcess();

} // namespace Steward
