#include "runtime/run/runtasks.h"

#include "runtime/run/callbackscope.h"
#include "runtime/run/run.h"

#include <QFutureWatcher>
#include <QScopedValueRollback>

namespace Steward::Private {

// A task that no other awaits.
class RunTasks::Root final : public Detail::Resumer
{
public:
    Root(Task<> task, Closure futureChanged)
        : m_task(std::move(task)),
          m_futureChanged(std::move(futureChanged))
    {
        Detail::Promise<void>::begin(m_task, *this, nullptr);
    }

    void resumeNext(std::coroutine_handle<> frame) override { m_next = frame; }

    void resumeWhenOver(const QFuture<void> &future, std::coroutine_handle<> frame) override
    {
        m_next = frame;
        // It has no parent, as Qt takes linear time to remove one of many children.
        m_watcher = std::make_unique<QFutureWatcher<void>>();
        QObject::connect(m_watcher.get(), &QFutureWatcherBase::finished, m_watcher.get(),
                         m_futureChanged);
        QObject::connect(m_watcher.get(), &QFutureWatcherBase::canceled, m_watcher.get(),
                         m_futureChanged);
        m_watcher->setFuture(future);
    }

    bool isExecuting() const { return m_isExecuting; }
    bool canGoOn() const { return !m_watcher || Detail::isOver(m_watcher->future()); }
    void stopWatching() { m_watcher.reset(); }

    // Executes it as far as it can go. Returns whether it has finished.
    bool advance()
    {
        const QScopedValueRollback executing(m_isExecuting, true);
        m_watcher.reset();
        while (m_next && !m_watcher)
            std::exchange(m_next, nullptr).resume();
        return !m_next;
    }

private:
    Task<> m_task;
    const Closure m_futureChanged;
    std::coroutine_handle<> m_next;
    bool m_isExecuting = false;
    std::unique_ptr<QFutureWatcher<void>>
        m_watcher; // dies first, so it hears nothing of the frames' end
};

RunTasks::RunTasks(Run &run) : m_run(run) { }

RunTasks::~RunTasks()
{
    dropAll();
}

void RunTasks::dropAll()
{
    m_droppedUpTo = m_count;
    // A future searches its watchers from the oldest, so they go in that order. The frames go
    // newest first, as one may use what an older one holds.
    std::vector<std::unique_ptr<Root>> dropped;
    for (auto root = m_roots.begin(); root != m_roots.end();) {
        if (root->second->isExecuting()) {
            ++root;
        } else {
            dropped.emplace_back(std::move(root->second))->stopWatching();
            root = m_roots.erase(root);
        }
    }
    while (!dropped.empty())
        dropped.pop_back();
}

void RunTasks::begin(Task<> task)
{
    const quint64 number = ++m_count;
    m_roots.emplace_hint(
        m_roots.end(), number,
        std::make_unique<Root>(std::move(task), [this, number] { futureChanged(number); }));
    advance(number);
}

// Through the mailbox, because the task deletes the watcher whose signal this is.
void RunTasks::futureChanged(quint64 number)
{
    m_run.scope().mailbox()->post([run = m_run.shared_from_this(), number] {
        run->scope().inTurn([run, number] {
            if (RunTasks *tasks = run->tasks())
                tasks->advance(number);
        });
    });
}

void RunTasks::advance(quint64 number)
{
    const auto root = m_roots.find(number);
    if (root == m_roots.end() || !root->second->canGoOn() || !m_run.mayResumeTasks())
        return;
    const auto activity = m_run.engine()->schedule().hold(); // a manual clock waits for it
    const CallbackScope inside(m_run);
    if (root->second->advance() || number <= m_droppedUpTo)
        m_roots.extract(root);
}

void RunTasks::deliverQueuedCalls()
{
    for (const auto &[number, root] : m_roots) {
        if (!root->isExecuting() && root->canGoOn())
            futureChanged(number);
    }
}

} // namespace Steward::Private
