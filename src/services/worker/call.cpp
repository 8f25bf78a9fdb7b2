#include "services/worker/adopter.h"

#include <Steward/detail/errors.h>
#include <Steward/handle.h>
#include <Steward/task.h>

#include <QFutureWatcher>

#include <atomic>
#include <mutex>

using namespace Qt::StringLiterals;

namespace Steward::Detail {

using Kind = Error::Kind;

namespace {

// The calls of one run that have timed out, and whose tasks are still suspended. Each holds a copy
// of the marker. A task goes on after its timeout, because to end it there could leave work half
// done.
struct OverdueTasks : QObject // clazy:exclude=missing-qobject-macro
{
    const std::shared_ptr<const bool> marker = std::make_shared<const bool>();
};

// A call on its way. The Worker's thread and the timeout race to finish it.
class CallRequest final : public Request, public std::enable_shared_from_this<CallRequest>
{
public:
    CallRequest(std::unique_ptr<Call> call, SourceLocation place)
        : m_call(std::move(call)),
          m_place(place)
    {
    }

    void begin(const Context &context, Context::Alarm timeout) override;
    void giveUp(const Error &why) override;

    // On the Worker's thread.
    const Context &context() const { return m_context; }
    void finishWith(QFuture<void> returned);
    void forgetWatcher();

private:
    void watch(const QFuture<void> &returned);
    void await(Task<Error> task);
    void finish(const Error &error);
    void finishAsCancelled();
    void finishWithException();

    const std::unique_ptr<Call> m_call;
    const SourceLocation m_place;
    std::atomic<bool> m_finished = false;
    Context m_context; // the Worker's thread
    Context::Alarm m_timeout; // the Worker's thread

    std::mutex m_mutex;
    QObject *m_watcher = nullptr; // m_mutex
    std::weak_ptr<const bool> m_overdueTasks; // m_mutex
    std::shared_ptr<const bool> m_overdue; // m_mutex
};

// Finishes a call with the future that its function returned, or as Cancelled when the run ends.
class ReturnedFuture final : public QFutureWatcher<void> // clazy:exclude=missing-qobject-macro
{
public:
    ReturnedFuture(std::shared_ptr<CallRequest> request, const QFuture<void> &future)
        : QFutureWatcher(request->context().scope()),
          m_request(std::move(request))
    {
        const auto settleIfOver = [this] {
            // An exception cancels a future just before it finishes.
            if (!this->future().isFinished()
                && QFutureInterfaceBase::get(this->future()).hasException()) {
                return;
            }
            deleteLater();
            m_request->context().guard([this] { m_request->finishWith(this->future()); })();
        };
        connect(this, &QFutureWatcherBase::finished, this, settleIfOver);
        connect(this, &QFutureWatcherBase::canceled, this, settleIfOver);
        setFuture(future);
    }

    ~ReturnedFuture() override
    {
        m_request->forgetWatcher();
        m_request->finishWith(future());
    }

private:
    const std::shared_ptr<CallRequest> m_request;
};

void CallRequest::begin(const Context &context, Context::Alarm timeout)
{
    m_context = context;
    m_timeout = std::move(timeout);
    if (!m_call->isWanted()) {
        finish({Kind::Unavailable, u"the call was cancelled"_s});
        return;
    }
    QObject *worker = Adopter::folderOf(context.stored<Worker>());
    if (!worker) {
        const Error why(Kind::Unavailable, u"no Worker is running: it was deleted"_s);
        context.warn(u"missed a call"_s, why);
        finish(why);
        return;
    }

    Call::Rest rest;
    try {
        rest = m_call->invoke(*worker);
    } catch (...) {
        finishWithException();
        return;
    }
    if (const auto *future = std::get_if<QFuture<void>>(&rest))
        watch(*future);
    else if (const auto *task = std::get_if<std::shared_ptr<Task<Error>>>(&rest))
        await(std::move(**task));
    else
        finish({});
}

void CallRequest::await(Task<Error> task)
{
    auto *overdue = m_context.stored<OverdueTasks>();
    overdue = overdue ? overdue : m_context.store(std::make_unique<OverdueTasks>());
    if (overdue->marker.use_count() > MaxWaitingCalls) {
        m_context.fail(
            {Kind::Timeout,
             u"the tasks of %1 calls have timed out and never finished"_s.arg(MaxWaitingCalls)});
    }
    std::unique_lock lock(m_mutex);
    m_overdueTasks = overdue->marker;
    lock.unlock();

    // The task holds this, and so the function's captures. If the run ends first, it lets go.
    const std::shared_ptr<CallRequest> request(
        this, [self = shared_from_this()](CallRequest *) { self->finishAsCancelled(); });
    launchCall(m_context, std::move(task), m_place, [request](const Error &error) {
        if (error)
            request->m_context.fail(error);
        if (error && !error.is(Kind::Exception))
            request->finishAsCancelled();
        else
            request->finish(asHavingRun(error));
    });
}

void CallRequest::watch(const QFuture<void> &returned)
{
    auto *watcher = new ReturnedFuture(shared_from_this(), returned);
    std::unique_lock lock(m_mutex);
    m_watcher = watcher;
    lock.unlock();
    if (m_finished)
        watcher->deleteLater();
}

void CallRequest::giveUp(const Error &why)
{
    if (!m_finished.exchange(true))
        m_call->finish(why);

    // A future that never finishes would otherwise keep its watcher for as long as the run lasts.
    const std::lock_guard lock(m_mutex);
    m_overdue = m_overdueTasks.lock();
    if (m_watcher)
        QMetaObject::invokeMethod(m_watcher, "deleteLater", Qt::QueuedConnection);
}

void CallRequest::forgetWatcher()
{
    const std::lock_guard lock(m_mutex);
    m_watcher = nullptr;
}

void CallRequest::finishWith(QFuture<void> returned)
{
    if (!m_timeout)
        return;
    try {
        if (returned.isFinished()) {
            returned.waitForFinished(); // throws what it holds
            if (!returned.isCanceled() && m_call->collect()) {
                finish({});
                return;
            }
        }
        finishAsCancelled();
    } catch (...) {
        finishWithException();
    }
}

void CallRequest::finish(const Error &error)
{
    const Context::Alarm timeout = std::move(m_timeout);
    if (!m_finished.exchange(true))
        m_call->finish(error);
}

void CallRequest::finishAsCancelled()
{
    if (m_timeout) {
        finish({Kind::Cancelled,
                u"the call to '%1' began but was cancelled; its result is unknown"_s.arg(
                    m_context.name())});
    }
}

// In a catch block. The run fails first, so that the caller finds it failed.
void CallRequest::finishWithException()
{
    const Error thrown =
        Error::fromCurrentException(m_place.describe(u"a call to", m_context.name()));
    m_context.fail(thrown);
    finish(asHavingRun(thrown));
}

} // namespace

void submit(CallRoute &route, std::unique_ptr<Call> call, Duration timeout, SourceLocation place)
{
    submit(route, std::make_shared<CallRequest>(std::move(call), place), timeout);
}

} // namespace Steward::Detail
