#pragma once

#include <Steward/task.h>

#include <map>

namespace Steward::Private {

class Run;

// The tasks of one run. Use it on the run's thread.
class RunTasks
{
public:
    explicit RunTasks(Run &run);
    ~RunTasks();
    Q_DISABLE_COPY_MOVE(RunTasks)

    // Executes the task up to its first suspension. It has to catch all of its exceptions.
    void begin(Task<> task);
    // Destroys those that are suspended. One that is executing is destroyed when it suspends.
    void dropAll();
    // Delivers the news of their futures, on a thread whose event loop is not running.
    void deliverQueuedCalls();

private:
    class Root;

    void futureChanged(quint64 number);
    void advance(quint64 number);

    Run &m_run;
    std::map<quint64, std::unique_ptr<Root>> m_roots;
    quint64 m_count = 0;
    quint64 m_droppedUpTo = 0;
};

} // namespace Steward::Private
