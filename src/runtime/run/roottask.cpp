#include "runtime/run/roottask.h"

#include <QScopedValueRollback>

namespace Steward::Private {

using Detail::Limit;

RootTask::RootTask(Task<> task, const Callback &callback, Owner &owner, quint64 number)
    : m_task(std::move(task)),
      m_callback(callback),
      m_owner(owner),
      m_number(number)
{
    Detail::Promise<void>::begin(m_task, *this, nullptr);
}

void RootTask::resumeWhenOver(const QFuture<void> &future, std::coroutine_handle<> frame)
{
    m_next = frame;
    m_awaited = future;
}

void RootTask::impose(Limit limit, std::coroutine_handle<> &frame, std::coroutine_handle<> awaiting)
{
    m_bounds.push_back({std::move(limit), &frame, awaiting});
}

void RootTask::lift(const std::coroutine_handle<> &frame)
{
    while (!m_bounds.empty() && m_bounds.back().frame == &frame)
        m_bounds.pop_back();
}

bool RootTask::canGoOn() const
{
    return !isWaiting() || outermostReached();
}

// A result that is there wins over a timeout or a cancellation.
const RootTask::Bound *RootTask::outermostReached() const
{
    const auto isReached = [this](const Limit &limit) {
        if (limit.kind == Limit::Kind::OwnerIsGone)
            return limit.owner.isNull();
        return limit.kind == Limit::Kind::FutureIsCancelled
                   ? limit.future->isCanceled() && isWaiting()
                   : Detail::isOver(*limit.future) && isWaiting();
    };
    for (const Bound &bound : m_bounds) {
        if (!bound.frame->done() && isReached(bound.limit))
            return &bound;
    }
    return nullptr;
}

bool RootTask::advance()
{
    const QScopedValueRollback executing(m_isExecuting, true);
    while (m_next) {
        if (const Bound *reached = outermostReached())
            unwindTo(*reached);
        else if (isWaiting())
            break;
        else if (const std::optional<QFuture<void>> job = executingJob())
            m_owner.keepFor(*job, nullptr); // it was cancelled, which does not end it
        m_watcher.reset();
        m_awaited.reset();
        std::exchange(m_next, nullptr).resume();
    }
    if (m_next && !m_watcher)
        watch();
    return !m_next;
}

void RootTask::unwindTo(const Bound &bound)
{
    std::coroutine_handle<> *const frame = bound.frame;
    m_next = bound.awaiting;
    m_watcher.reset();
    m_bounds.erase(std::ranges::find(m_bounds, frame, &Bound::frame), m_bounds.end());

    std::shared_ptr<void> frames(std::exchange(*frame, nullptr).address(), [](void *address) {
        std::coroutine_handle<>::from_address(address).destroy();
    });
    if (const std::optional<QFuture<void>> job = executingJob())
        m_owner.keepFor(*job, std::move(frames));
}

void RootTask::watch()
{
    m_watcher = watcherOf(*m_awaited);
    for (Bound &bound : m_bounds) {
        if (bound.limit.owner) {
            QObject::connect(bound.limit.owner, &QObject::destroyed, m_watcher.get(),
                             [this] { m_owner.wakeTask(m_number); });
        } else if (bound.limit.future && !bound.watcher) {
            bound.watcher = watcherOf(*bound.limit.future);
        }
    }
}

// It has no parent, as Qt takes linear time to remove one of many children.
RootTask::Watcher RootTask::watcherOf(const QFuture<void> &future) const
{
    auto watcher = std::make_unique<QFutureWatcher<void>>();
    const auto wake = [this] { m_owner.wakeTask(m_number); };
    QObject::connect(watcher.get(), &QFutureWatcherBase::finished, watcher.get(), wake);
    QObject::connect(watcher.get(), &QFutureWatcherBase::canceled, watcher.get(), wake);
    watcher->setFuture(future);
    return watcher;
}

void RootTask::stopWatching()
{
    m_watcher.reset();
    m_bounds.clear();
}

// Only its pool tells a job from a future that may never finish, such as that of a signal.
bool RootTask::isExecutingJob(const QFuture<void> &future)
{
    return future.isRunning() && QFutureInterfaceBase::get(future).threadPool();
}

std::optional<QFuture<void>> RootTask::executingJob() const
{
    return m_awaited && isExecutingJob(*m_awaited) ? m_awaited : std::nullopt;
}

} // namespace Steward::Private
