#pragma once

#include <Steward/service.h>

#include <QtCore/QProcess>

#include <climits>
#include <csignal>

namespace Steward {

/// A helper program, for processService().
struct Process
{
    /// A `stopSignal` for a filter, which exits at the end of its input however long that takes.
    static constexpr int NoSignal = INT_MIN;

    QString program{}; ///< A path, or a name to look for in `PATH`. No shell is involved.
    QStringList arguments{}; ///< They reach the program unchanged.
    /// Called on the service's thread with each run's QProcess, before it is started. Set the
    /// environment or the directory here, and connect what reads the output.
    std::function<void(QProcess &)> configure{};
    /// Exit codes that mean that the program's work is done, which makes the service Completed.
    /// They also count as a clean stop. Set at least one to use `runToCompletion`.
    QList<int> successCodes{};
    /// Exit codes that trying again would not cure. They give a Permanent error.
    QList<int> permanentCodes{};
    /// The signal that asks the program to end. On Windows, SIGTERM, SIGINT and SIGBREAK all close
    /// its windows and send it Ctrl+Break.
    int stopSignal = SIGTERM;
};

/// A service that runs a program, in a process group of its own, or on Windows in a job object.
/// Safe on any thread.
///
/// The service is Running once the program has been launched. The run fails if the program cannot
/// be launched, crashes, or exits by itself with a code that is not in `successCodes`. The error's
/// cause is the last part of the program's error output.
///
/// To stop the program, Steward lets it read the rest of its input, sends `stopSignal` to its
/// process group, and kills the group shortly before the deadline. No process in the group outlives
/// yours.
///
/// Set the other fields of the result as for any Service. If you set `start`, it is called before
/// the program is launched. If you set `stop`, it is called after the program has ended. A `run`
/// callback is refused.
STEWARD_CORE_EXPORT Service processService(const QString &name, Process process);

/// The QProcess of the current run, when called from a probe, guarded slot or posted function of a
/// processService(). Null if the calling thread is in no callback of such a service.
STEWARD_CORE_EXPORT QProcess *currentProcess();

} // namespace Steward
