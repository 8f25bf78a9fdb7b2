#include "services/scoped.h"

#include <Steward/handle.h>

#include <QFutureWatcher>
#include <QPointer>

#include <atomic>
#include <list>
#include <mutex>

using namespace Qt::StringLiterals;

namespace Steward::Detail {

using Kind = Error::Kind;

namespace {

Error resultUnknown(Kind kind, const QString &service, QStringView why)
{
    return {kind, u"the call to '%1' began but %2; its result is unknown"_s.arg(service, why)};
}

// A call that was accepted. The Worker's thread and the alarm race to finish it.
struct Accepted
{
    using Queue = std::list<std::shared_ptr<Accepted>>;

    void finish(const Error &error)
    {
        if (finished.exchange(true))
            return;
        call->finish(error);
        alarm.reset();
    }

    // In a catch block. The run fails first, so that the caller finds it failed.
    void finishWithException()
    {
        const Error thrown = Error::fromCurrentException(u"a call to '%1'"_s.arg(context.name()));
        context.fail(thrown);
        finish(thrown);
    }

    std::unique_ptr<Call> call;
    Context context;
    Context::Alarm alarm;
    std::atomic<bool> finished = false;

    // The queue's mutex.
    std::optional<Queue::iterator> place; // while it waits
    QPointer<QObject> watcher;
    bool began = false;
    bool expired = false;
};

// Finishes a call with the future that its function returned, or as Cancelled when the run ends.
class ReturnedFuture final : public QFutureWatcher<void> // clazy:exclude=missing-qobject-macro
{
public:
    ReturnedFuture(std::shared_ptr<Accepted> accepted, const QFuture<void> &future)
        : QFutureWatcher(accepted->context.scope()),
          m_accepted(std::move(accepted))
    {
        const auto settleIfOver = [this] {
            // An exception cancels a future just before it finishes.
            if (!this->future().isFinished()
                && QFutureInterfaceBase::get(this->future()).hasException()) {
                return;
            }
            deleteLater();
            m_accepted->context.guard([this] { settle(); })();
        };
        connect(this, &QFutureWatcherBase::finished, this, settleIfOver);
        connect(this, &QFutureWatcherBase::canceled, this, settleIfOver);
        setFuture(future);
    }

    ~ReturnedFuture() override { settle(); }

private:
    void settle()
    {
        if (m_accepted->finished)
            return;
        QFuture<void> returned = future();
        try {
            if (returned.isFinished()) {
                returned.waitForFinished(); // throws what it holds
                if (!returned.isCanceled() && m_accepted->call->collect()) {
                    m_accepted->finish({});
                    return;
                }
            }
            m_accepted->finish(
                resultUnknown(Kind::Cancelled, m_accepted->context.name(), u"was cancelled"));
        } catch (...) {
            m_accepted->finishWithException();
        }
    }

    const std::shared_ptr<Accepted> m_accepted;
};

} // namespace

// Calls wait here and not in the thread's event queue, so that those that expire behind a blocked
// Worker leave nothing there.
class CallQueue : public std::enable_shared_from_this<CallQueue>
{
public:
    Error bind(const Context &context);
    void submit(std::unique_ptr<Call> call, Duration timeout);

private:
    Error accept(const std::shared_ptr<Accepted> &accepted, Duration timeout);
    void runNext();
    void expire(const std::shared_ptr<Accepted> &accepted);
    void unbind(const QObject *scope);
    void forgetWaitingCalls();

    std::mutex m_mutex; // guards everything below
    Context m_context;
    const QObject *m_binding = nullptr; // the scope of that run
    Accepted::Queue m_waiting;
    std::size_t m_posted = 0; // runNext() calls on their way, at least one for each waiting call
};

// On the service's thread, as a run begins.
Error CallQueue::bind(const Context &context)
{
    const std::lock_guard lock(m_mutex);
    if (m_binding && !m_context.isAbandoned()) {
        return {
            Kind::InvalidConfiguration,
            u"this Handle already serves '%1'; make one for each service"_s.arg(m_context.name())};
    }
    forgetWaitingCalls();
    m_context = context;
    m_binding = context.scope();
    QObject::connect(m_binding, &QObject::destroyed, m_binding,
                     [self = shared_from_this()](const QObject *scope) { self->unbind(scope); });
    return {};
}

void CallQueue::unbind(const QObject *scope)
{
    const std::lock_guard lock(m_mutex);
    if (scope != m_binding)
        return;
    forgetWaitingCalls();
    m_context = {};
    m_binding = nullptr;
}

// Only an abandoned run leaves any, and their alarms are already ringing.
void CallQueue::forgetWaitingCalls()
{
    for (const std::shared_ptr<Accepted> &accepted : m_waiting)
        accepted->place.reset();
    m_waiting.clear();
    m_posted = 0;
}

void CallQueue::submit(std::unique_ptr<Call> call, Duration timeout)
{
    const auto accepted = std::make_shared<Accepted>();
    accepted->call = std::move(call);
    if (const Error refusal = accept(accepted, timeout))
        accepted->finish(refusal);
}

Error CallQueue::accept(const std::shared_ptr<Accepted> &accepted, Duration timeout)
{
    if (timeout <= Duration::zero()) {
        return {Kind::Unavailable,
                u"the call was not made"_s,
                {Kind::InvalidConfiguration, u"timeout must be positive"_s}};
    }

    const std::shared_ptr<CallQueue> self = shared_from_this();
    const std::lock_guard lock(m_mutex);
    const auto noWorker = [] { return Error(Kind::Unavailable, u"no Worker is running"_s); };
    if (!m_context.isRunning())
        return noWorker();
    if (m_waiting.size() >= MaxWaitingCalls) {
        return {Kind::Unavailable,
                u"'%1' has reached the limit of %2 waiting calls (MaxWaitingCalls)"_s.arg(
                    m_context.name(), QString::number(MaxWaitingCalls))};
    }
    if (m_posted <= m_waiting.size()) {
        if (!m_context.post([self] { self->runNext(); }))
            return noWorker();
        ++m_posted;
    }

    accepted->context = m_context;
    accepted->alarm = m_context.setAlarm(QDeadlineTimer(timeout.count(), Qt::PreciseTimer),
                                         [self, accepted] { self->expire(accepted); });
    if (!accepted->alarm)
        return noWorker();
    accepted->place = m_waiting.insert(m_waiting.end(), accepted);
    return {};
}

// On the Worker's thread.
void CallQueue::runNext()
{
    std::unique_lock lock(m_mutex);
    if (!m_context.scope())
        return;
    --m_posted;
    if (m_waiting.empty())
        return;
    const std::shared_ptr<Accepted> accepted = std::move(m_waiting.front());
    m_waiting.pop_front();
    accepted->place.reset();
    accepted->began = true;
    lock.unlock();

    Worker *worker = findInScope<Worker>(accepted->context);
    if (!worker || !accepted->call->isWanted()) {
        accepted->finish({Kind::Unavailable, u"no Worker is running"_s});
        return;
    }
    std::optional<QFuture<void>> future;
    try {
        future = accepted->call->invoke(*worker);
    } catch (...) {
        accepted->finishWithException();
        return;
    }
    if (!future) {
        accepted->finish({});
        return;
    }
    lock.lock();
    if (!accepted->expired)
        accepted->watcher = new ReturnedFuture(accepted, *future);
}

// On a helper.
void CallQueue::expire(const std::shared_ptr<Accepted> &accepted)
{
    std::unique_lock lock(m_mutex);
    accepted->expired = true;
    if (const auto place = std::exchange(accepted->place, std::nullopt))
        m_waiting.erase(*place);
    const bool began = accepted->began;
    const QPointer<QObject> watcher = accepted->watcher;
    lock.unlock();

    const QString name = accepted->context.name();
    const bool abandoned = accepted->context.isAbandoned(); // its alarms ring early
    if (!began) {
        accepted->finish(
            {Kind::Unavailable, u"the call to '%1' %2 while it waited"_s.arg(
                                    name, abandoned ? u"was abandoned"_s : u"expired"_s)});
        return;
    }
    accepted->finish(abandoned ? resultUnknown(Kind::Cancelled, name, u"was abandoned")
                               : resultUnknown(Kind::Timeout, name, u"ran out of time"));
    if (watcher) {
        accepted->context.post([watcher] {
            if (watcher)
                watcher->deleteLater();
        });
    }
}

std::shared_ptr<CallQueue> makeCallQueue()
{
    return std::make_shared<CallQueue>();
}

Service callableService(const std::shared_ptr<CallQueue> &queue, const QString &name,
                        std::function<std::unique_ptr<Worker>()> factory)
{
    Service service = workerService(name, std::move(factory));
    service.start = [queue, start = std::move(service.start)](const Context &context) {
        const Error refusal = queue->bind(context);
        return refusal ? refusal : start(context);
    };
    return service;
}

void submit(CallQueue &queue, std::unique_ptr<Call> call, Duration timeout)
{
    queue.submit(std::move(call), timeout);
}

} // namespace Steward::Detail
