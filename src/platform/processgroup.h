#pragma once

#include "platform/groupcensus.h"
#include "platform/guardian.h"

#include <Steward/error.h>

#include <QProcess>

#include <mutex>
#include <optional>

namespace Steward::Platform {

// A child process and all that it starts. Safe on any thread.
class ProcessGroup
{
public:
    // The most descriptors that launch() has open at once.
    static constexpr int DescriptorsForLaunch = 12;

    static bool isSignal(int number);
    static bool isExitCode(int code);
    // Whether this is how a program ends when it obeys that signal.
    static bool isObedient(int code, QProcess::ExitStatus status, int signal);
    // For example "signal 11 (Segmentation fault)", for the code of a CrashExit.
    static QString describeSignal(int code);

    ProcessGroup() = default;
    Q_DISABLE_COPY_MOVE(ProcessGroup)

    // Starts the process as the leader of a new session, with no signal blocked or ignored and no
    // descriptor that its modifier did not pass on. The group does not outlive this process.
    Error launch(QProcess &process);

    // What the leader has used so far, or zero if the system does not tell.
    std::chrono::nanoseconds processorTime();

    // Continues the processes that are stopped.
    void resume();
    void signal(int number);
    void kill();
    // Whether kill() found anything still running.
    bool wasKilled();
    // Once this has been true the group is sent nothing, as its number may go to another. It is
    // cheapest once the leader has been reaped.
    bool isEmpty();
    // As isEmpty(), but without searching for members that are zombies.
    void forgetIfGone();

private:
    void send(int number) const;
    bool findOutIfEmpty();
    bool isGone() const;
    void forget();

    std::mutex m_mutex; // guards everything below
    std::optional<Ward> m_ward;
    qint64 m_id = 0; // 0 before the launch, and once it is known to be empty
    GroupCensus::Clock::time_point m_launched;
    qint64 m_liveMember = 0; // the last that was seen
    bool m_killed = false;
};

} // namespace Steward::Platform
