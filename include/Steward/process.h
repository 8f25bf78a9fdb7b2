#pragma once

#include <Steward/service.h>

#include <QtCore/QProcess>

#include <csignal>

namespace Steward {

/// A helper program, for processService().
struct Process
{
    QString program{}; ///< A path, or a name to look for in `PATH`. No shell is involved.
    QStringList arguments{}; ///< They reach the program unchanged.
    /// Called on the service's thread with each run's QProcess, before it is started. Set the
    /// environment or the directory here, and connect what reads the output.
    std::function<void(QProcess &)> configure{};
    /// Exit codes that mean that the program's work is done. The service is then Completed, and can
    /// be `runToCompletion`. They also count as a clean stop.
    QList<int> successCodes{};
    /// Exit codes that trying again would not cure. They give a Permanent error.
    QList<int> permanentCodes{};
    int stopSignal = SIGTERM; ///< What asks the program to end.
};

/// A service that runs a program, in a session and process group of its own. Safe on any thread.
///
/// It has started when the program has. A failure to launch, a crash, or an exit that was not asked
/// for and is not in `successCodes` fails the run, with the end of the error output as the cause.
/// Stopping lets the program read the rest of its input, sends `stopSignal` to the group, and kills
/// it shortly before the deadline. Nothing in the group outlives this process.
///
/// Set the other fields of the result as for any Service. A `start` that you set runs before the
/// program, and a `stop` once it has ended; `run` is refused.
STEWARD_CORE_EXPORT Service processService(const QString &name, Process process);

/// The QProcess of the processService() whose probe, guarded slot or posted function is under way
/// on the calling thread. Null anywhere else.
STEWARD_CORE_EXPORT QProcess *currentProcess();

} // namespace Steward
