#pragma once

#include <Steward/error.h>

#include <QProcess>

#include <chrono>
#include <memory>

namespace Steward::Platform {

// A child process and all that it starts: a process group on Unix, and a job object on Windows.
// Safe on any thread.
class STEWARD_CORE_EXPORT ProcessGroup
{
public:
    // How a program ended, as its QProcess tells it.
    struct End
    {
        int code;
        QProcess::ExitStatus status;
    };

    static bool isSignal(int number);
    static bool isExitCode(int code);
    // Whether the program could have chosen this code, and was not ended by a signal.
    static bool isExit(End end);
    // Whether this is how a program ends when it obeys that signal.
    static bool isObedient(End end, int signal);
    // For example "exited with code 3", or "was ended by signal 11 (Segmentation fault)".
    static QString describe(End end);

    // While the result lives, what all groups share is not set up afresh for each launch.
    static std::shared_ptr<void> keepReady();

    ProcessGroup();
    ~ProcessGroup();
    Q_DISABLE_COPY_MOVE(ProcessGroup)

    // Starts the process as the leader of the group. It is out of reach of this process's Ctrl+C,
    // and inherits only what its modifier passes on. The group does not outlive this process.
    Error launch(QProcess &process);

    // What the leader has used so far, or zero if the system does not tell.
    std::chrono::nanoseconds processorTime();

    // Continues the processes that are stopped.
    void resume();
    // Asks the group to end. Call it until that has happened: nothing is asked twice, but on
    // Windows a program that is still starting has no way to hear it yet.
    void askToEnd(int signal);
    void kill();
    // Whether kill() found anything still running.
    bool wasKilled();
    // Once this has been true the group is sent nothing, as its number may go to another. It is
    // cheapest once the leader has been reaped.
    bool isEmpty();
    // As isEmpty(), but without searching for members that are zombies.
    void forgetIfGone();

private:
    // A shell, or a runtime that comes from Unix, answers a signal by exiting with this plus its
    // number.
    static constexpr int SignalExitBase = 128;

    struct Q_DECL_HIDDEN Private;
    const std::unique_ptr<Private> d;
};

} // namespace Steward::Platform
