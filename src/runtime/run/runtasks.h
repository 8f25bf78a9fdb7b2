#pragma once

#include "runtime/run/roottask.h"

#include <list>
#include <map>

namespace Steward::Private {

class Run;

// The tasks of one run. Use it on the run's thread.
class RunTasks final : private RootTask::Owner
{
public:
    explicit RunTasks(Run &run) : m_run(run) { }
    ~RunTasks();
    Q_DISABLE_COPY_MOVE(RunTasks)

    // Executes the task up to its first suspension. It has to catch all of its exceptions.
    void begin(Task<> task, const Callback &callback);
    // Destroys those that are suspended. One that is executing is destroyed when it suspends.
    void dropAll();
    void keepFor(const QFuture<void> &job, std::shared_ptr<void> frames) override;
    // Whether Qt Concurrent is still at a job that one of them has awaited.
    bool isAnyJobExecuting() const;
    // Delivers the news of their futures, on a thread whose event loop is not running.
    void deliverQueuedCalls();

private:
    struct Job
    {
        std::shared_ptr<void> frames;
        QFutureWatcher<void> watcher;
    };

    void wakeTask(quint64 number) override;
    void advance(quint64 number);
    void drop(std::unique_ptr<RootTask> root);

    Run &m_run;
    std::map<quint64, std::unique_ptr<RootTask>> m_roots;
    std::map<quint64, Job> m_jobs; // numbered along with the tasks
    quint64 m_count = 0;
    quint64 m_droppedUpTo = 0;
};

} // namespace Steward::Private
