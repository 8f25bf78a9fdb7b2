#pragma once

#include <QProcess>

#include <mutex>
#include <vector>

namespace Steward::Platform {

// A child process and all that it starts. Safe on any thread.
class ProcessGroup
{
public:
    // Before the start: the program is to lead a group, and to die with the calling thread.
    static void prepare(QProcess &process);
    // Whether this is how a program ends when it obeys terminate().
    static bool isObedient(int code, QProcess::ExitStatus status);
    // For example "signal 11 (Segmentation fault)", for the code of a CrashExit.
    static QString describeSignal(int code);

    explicit ProcessGroup(qint64 leader) : m_id(leader), m_liveMember(leader) { }
    ~ProcessGroup();
    Q_DISABLE_COPY_MOVE(ProcessGroup)

    void terminate();
    void kill();
    bool wasKilled();
    // Once this has been true the group is sent nothing, as its number may go to another.
    bool isEmpty();

private:
    std::mutex m_mutex;
    qint64 m_id; // m_mutex; 0 once it is known to be empty
    qint64 m_liveMember; // m_mutex; the last that was seen
    bool m_killed = false; // m_mutex
    std::vector<int> m_heldPipes; // m_mutex
};

} // namespace Steward::Platform
