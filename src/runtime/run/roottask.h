#pragma once

#include "runtime/threads/mailbox.h"

#include <Steward/task.h>

#include <QFutureWatcher>

namespace Steward::Private {

// A task that no other awaits, with those that it is awaiting. Use it on its run's thread.
class RootTask final : public Detail::Resumer
{
public:
    class Owner
    {
    public:
        // The task with that number may be able to go on. It is not to be advanced from here.
        virtual void wakeTask(quint64 number) = 0;
        // Destroys the frames once the job has finished, as it may be using their locals.
        virtual void keepFor(const QFuture<void> &job, std::shared_ptr<void> frames) = 0;

    protected:
        ~Owner() = default;
    };

    // Whether Qt Concurrent has yet to finish that future.
    static bool isExecutingJob(const QFuture<void> &future);

    RootTask(Task<> task, const Callback &callback, Owner &owner, quint64 number);
    Q_DISABLE_COPY_MOVE(RootTask)

    const Callback &callback() const { return m_callback; }
    bool isExecuting() const { return m_isExecuting; }
    bool canGoOn() const;
    // Executes it as far as it can go. Returns whether it has finished.
    bool advance();
    void stopWatching();
    // The future that it awaits, if Qt Concurrent has yet to finish that.
    std::optional<QFuture<void>> executingJob() const;

private:
    using Watcher = std::unique_ptr<QFutureWatcher<void>>;

    struct Bound
    {
        Detail::Limit limit;
        std::coroutine_handle<> *frame;
        std::coroutine_handle<> awaiting;
        Watcher watcher{};
    };

    void resumeNext(std::coroutine_handle<> frame) override { m_next = frame; }
    void resumeWhenOver(const QFuture<void> &future, std::coroutine_handle<> frame) override;
    void impose(Detail::Limit limit, std::coroutine_handle<> &frame,
                std::coroutine_handle<> awaiting) override;
    void lift(const std::coroutine_handle<> &frame) override;

    bool isWaiting() const { return m_awaited && !Detail::isOver(*m_awaited); }
    const Bound *outermostReached() const;
    void unwindTo(const Bound &bound);
    void watch();
    Watcher watcherOf(const QFuture<void> &future) const;

    Task<> m_task;
    const Callback m_callback;
    Owner &m_owner;
    const quint64 m_number;
    std::coroutine_handle<> m_next;
    bool m_isExecuting = false;
    // These die first, so they hear nothing of the frames' end.
    std::vector<Bound> m_bounds; // outermost first
    std::optional<QFuture<void>> m_awaited;
    Watcher m_watcher;
};

} // namespace Steward::Private
