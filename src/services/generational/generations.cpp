#include "services/refusals.h"

#include <Steward/detail/errors.h>
#include <Steward/detail/generations.h>

#include <QCoreApplication>
#include <QPromise>
#include <QThread>

#include <condition_variable>
#include <mutex>

using namespace Qt::StringLiterals;

namespace Steward::Detail {

namespace {

constexpr Duration FirstReleaseWait{100};
constexpr Duration LongestReleaseWait{1'000};
constexpr Duration TimeForLateRelease{5'000};

} // namespace

// What a Generational's callers and its current run share.
class Generations
{
public:
    mutable std::mutex mutex; // guards everything below
    std::condition_variable lastLeaseEnded;
    QObject *holder = nullptr; // from before the build until after the destruction
    bool holderWaits = false;
    Context context;
    std::shared_ptr<void> resource;
    quint64 number = 0;
    int leases = 0;

    bool admits() const { return resource && context.isRunning(); }
};

namespace {

// One run's resource. It lives in the run's scope, on the service's thread.
class Holder final : public QObject // clazy:exclude=missing-qobject-macro
{
public:
    Holder(std::shared_ptr<Generations> shared, std::shared_ptr<const ResourceCallbacks> callbacks,
           const Context &context)
        : m_shared(std::move(shared)),
          m_callbacks(std::move(callbacks)),
          m_context(context)
    {
    }
    ~Holder() override;

    Error build();
    CheckResult probe() const { return m_callbacks->probe(m_resource.get()); }
    QFuture<Error> release(QDeadlineTimer deadline);

protected:
    void customEvent(QEvent *) override { tryRelease(); }

private:
    void tryRelease();
    Error callRelease();

    const std::shared_ptr<Generations> m_shared;
    const std::shared_ptr<const ResourceCallbacks> m_callbacks;
    const Context m_context;
    std::shared_ptr<void> m_resource;
    QPromise<Error> m_released;
    QDeadlineTimer m_deadline;
    Duration m_wait = FirstReleaseWait;
    Context::Alarm m_retry;
    bool m_reported = false;
};

Holder::~Holder()
{
    m_retry.reset();
    std::unique_lock lock(m_shared->mutex);
    if (m_shared->holder != this)
        return;
    m_shared->holderWaits = false;
    // Leases are left only if the stop was cut short. The main thread may itself hold one, and
    // there the last lease is left to destroy the resource.
    if (qApp && QThread::currentThread() != qApp->thread())
        m_shared->lastLeaseEnded.wait(lock, [this] { return m_shared->leases == 0; });
    m_shared->resource.reset();
    m_shared->context = {};
    lock.unlock();

    m_resource.reset();
    lock.lock();
    m_shared->holder = nullptr;
}

Error Holder::build()
{
    std::unique_lock lock(m_shared->mutex);
    if (m_shared->holder) {
        return {Error::Kind::InvalidConfiguration,
                u"this Generational already holds a resource; add its service once"_s};
    }
    m_shared->holder = this;
    lock.unlock();

    if (Error error = m_callbacks->build(m_context, m_resource))
        return error;
    if (!m_resource)
        return Error(u"build returned success and no resource; set its second argument"_s);

    lock.lock();
    m_shared->context = m_context;
    m_shared->resource = m_resource;
    ++m_shared->number;
    return {};
}

// The run is cancelled by now, so no new lease is given.
QFuture<Error> Holder::release(QDeadlineTimer deadline)
{
    m_deadline = deadline;
    m_released.start();
    std::unique_lock lock(m_shared->mutex);
    m_shared->holderWaits = m_shared->leases > 0;
    const bool isFree = !m_shared->holderWaits;
    lock.unlock();
    if (isFree)
        tryRelease();
    return m_released.future();
}

void Holder::tryRelease()
{
    const Error error = m_callbacks->release && !m_context.isAbandoned() ? callRelease() : Error();
    if (!error) {
        m_released.addResult(Error());
        m_released.finish();
        return;
    }

    // A failure that a retry cures in time has cost nothing, and is not reported.
    if (m_deadline.remainingTimeAsDuration() <= m_wait && !std::exchange(m_reported, true))
        m_context.fail(Error(u"cannot release the resource"_s, error));
    // Not a timer, as none fires on a thread that waits in a Controller's destructor.
    const auto nudge = [this] { QCoreApplication::postEvent(this, new QEvent(QEvent::User)); };
    m_retry = m_context.setAlarm(QDeadlineTimer(m_wait, Qt::PreciseTimer), nudge);
    if (!m_retry)
        nudge(); // the run is abandoned
    m_wait = std::min(2 * m_wait, LongestReleaseWait);
}

Error Holder::callRelease()
{
    const QDeadlineTimer deadline =
        m_deadline.hasExpired() ? QDeadlineTimer(TimeForLateRelease, Qt::PreciseTimer) : m_deadline;
    Error error;
    // The guard makes this a callback of the run, when it comes from the event loop too.
    m_context.guard(
        [&] {
            try {
                error = m_callbacks->release(m_resource.get(), deadline);
            } catch (...) {
                error = Error::fromCurrentException(u"release of '%1'"_s.arg(m_context.name()));
                m_context.warn(u"will try its release again"_s, error);
            }
        },
        SourceLocation::unknown())();
    return error;
}

} // namespace

std::shared_ptr<Generations> makeGenerations()
{
    return std::make_shared<Generations>();
}

Service generationalService(const std::shared_ptr<Generations> &generations, const QString &name,
                            ResourceCallbacks callbacks)
{
    if (!callbacks.build)
        return defectiveService(name, u"build is empty; give a function that builds the resource");

    const auto shared = std::make_shared<const ResourceCallbacks>(std::move(callbacks));
    const auto start = [generations, shared](const Context &context) {
        return context.store(std::make_unique<Holder>(generations, shared, context))->build();
    };
    const auto stop = [](QDeadlineTimer deadline) {
        const Context context = Context::current();
        auto *holder = context.stored<Holder>();
        if (!holder)
            return outOfReach(u"the resource");
        context.stoppedWhen(holder->release(deadline));
        return Error();
    };
    Service service = serviceOfKind(name, {start, stop});
    if (shared->probe) {
        service.status = []() -> CheckResult {
            const Holder *holder = Context::current().stored<Holder>();
            return holder ? holder->probe() : outOfReach(u"the resource");
        };
    }
    return service;
}

Error lease(Generations &generations, const std::function<Error(void *)> &use)
{
    std::unique_lock lock(generations.mutex);
    if (!generations.admits())
        return {Error::Kind::Unavailable, u"no resource is live"_s};
    std::shared_ptr<void> resource = generations.resource;
    const Context context = generations.context;
    ++generations.leases;
    lock.unlock();

    Error result;
    try {
        result = use(resource.get());
    } catch (...) {
        result = asHavingRun(Error::fromCurrentException(u"a use of '%1'"_s.arg(context.name())));
        context.warn(u"runs on after an exception"_s, result);
    }
    resource.reset();

    lock.lock();
    if (--generations.leases == 0) {
        generations.lastLeaseEnded.notify_all();
        if (std::exchange(generations.holderWaits, false))
            QCoreApplication::postEvent(generations.holder, new QEvent(QEvent::User));
    }
    return result;
}

quint64 liveGeneration(const Generations &generations)
{
    const std::lock_guard lock(generations.mutex);
    return generations.admits() ? generations.number : 0;
}

} // namespace Steward::Detail
