#include "runtime/run/runtasks.h"

#include "runtime/run/callbackscope.h"
#include "runtime/run/run.h"

namespace Steward::Private {

RunTasks::~RunTasks()
{
    dropAll();
}

void RunTasks::dropAll()
{
    m_droppedUpTo = m_count;
    // A future searches its watchers from the oldest, so they go in that order. The frames go
    // newest first, as one may use what an older one holds.
    std::vector<std::unique_ptr<RootTask>> dropped;
    for (auto root = m_roots.begin(); root != m_roots.end();) {
        if (root->second->isExecuting()) {
            ++root;
        } else {
            dropped.emplace_back(std::move(root->second))->stopWatching();
            root = m_roots.erase(root);
        }
    }
    for (; !dropped.empty(); dropped.pop_back())
        drop(std::move(dropped.back()));
}

void RunTasks::drop(std::unique_ptr<RootTask> root)
{
    root->stopWatching();
    if (const std::optional<QFuture<void>> job = root->executingJob())
        keepFor(*job, std::move(root));
}

void RunTasks::begin(Task<> task, const Callback &callback)
{
    const quint64 number = ++m_count;
    RootTask::Owner &owner = *this;
    m_roots.emplace_hint(m_roots.end(), number,
                         std::make_unique<RootTask>(std::move(task), callback, owner, number));
    advance(number);
}

// Through the mailbox, because the task deletes the watcher whose signal this is.
void RunTasks::wakeTask(quint64 number)
{
    m_run.scope().mailbox()->post([run = m_run.shared_from_this(), number] {
        run->scope().inTurn([run, number] {
            if (RunTasks *tasks = run->tasks())
                tasks->advance(number);
        });
    });
}

void RunTasks::keepFor(const QFuture<void> &job, std::shared_ptr<void> frames)
{
    const quint64 number = ++m_count;
    Job &kept = m_jobs[number];
    kept.frames = std::move(frames);
    QObject::connect(&kept.watcher, &QFutureWatcherBase::finished, &kept.watcher,
                     [this, number] { wakeTask(number); });
    kept.watcher.setFuture(job);
}

void RunTasks::advance(quint64 number)
{
    const auto root = m_roots.find(number);
    const bool canGoOn = root != m_roots.end() && m_run.mayResumeTasks() && root->second->canGoOn();
    if (!canGoOn && !m_jobs.contains(number))
        return;
    const auto activity = m_run.host().schedule().hold(); // a manual clock waits for it
    const CallbackScope inside(m_run,
                               canGoOn ? root->second->callback() : Callback{u"a destructor of"});
    if (!canGoOn)
        m_jobs.extract(number);
    else if (root->second->advance() || number <= m_droppedUpTo)
        drop(std::move(m_roots.extract(root).mapped()));
}

bool RunTasks::isAnyJobExecuting() const
{
    const auto awaitsJob = [](const auto &root) { return root.second->executingJob().has_value(); };
    const auto isExecuting = [](const auto &job) {
        return job.second.watcher.future().isRunning();
    };
    return std::ranges::any_of(m_roots, awaitsJob) || std::ranges::any_of(m_jobs, isExecuting);
}

void RunTasks::deliverQueuedCalls()
{
    for (const auto &[number, root] : m_roots) {
        if (!root->isExecuting() && root->canGoOn())
            wakeTask(number);
    }
}

} // namespace Steward::Private
