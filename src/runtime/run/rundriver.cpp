#include "runtime/run/rundriver.h"

#include "runtime/events/deliveryqueue.h"
#include "runtime/run/callbackscope.h"
#include "runtime/threads/realtime.h"

#include <Steward/servicekind.h>

#include <QTimer>

using namespace Qt::StringLiterals;

namespace Steward::Private {

namespace {
constexpr Duration CleanUpRecheck{10};
constexpr Duration LeastTimeForBacklog{10};
} // namespace

RunDriver::RunDriver(std::shared_ptr<RunHost> host, RunId id,
                     std::shared_ptr<const Service> service,
                     std::shared_ptr<BorrowedThread> borrowed)
    : m_run(std::make_shared<Run>(std::move(host), id, service)),
      m_service(std::move(service)),
      m_borrowed(std::move(borrowed))
{
}

Closure RunDriver::launch(std::shared_ptr<Mailbox> mailbox)
{
    Q_ASSERT(!m_mailbox);
    m_mailbox = std::move(mailbox);
    return [self = shared_from_this()] { self->begin(); };
}

void RunDriver::poll(ProbeKind kind, AfterUnlock &afterUnlock)
{
    const auto call = [self = shared_from_this(), kind](auto...) { self->beginProbe(kind); };
    // A `run` callback keeps the service's own thread busy.
    if (m_service->run)
        afterUnlock.help({call, [this] { return !m_run->isRunning(); }});
    else
        afterUnlock.post(m_mailbox, call, Mailbox::Priority::Urgent);
}

void RunDriver::cancel(Context::CancelReason reason, AfterUnlock &afterUnlock)
{
    m_run->cancellation().cancel(reason, afterUnlock);
    if (m_isInRunCallback)
        m_run->scope().thread()->requestInterruption();
    if (isAsync())
        checkFuturesSoon(afterUnlock);
}

void RunDriver::abandon(AfterUnlock &afterUnlock)
{
    m_run->abandon();
    if (isAsync())
        checkFuturesSoon(afterUnlock);
}

void RunDriver::checkFuturesSoon(AfterUnlock &afterUnlock)
{
    afterUnlock.post(m_mailbox, [self = shared_from_this()] { self->checkFutures(); });
}

void RunDriver::stop(const StopOrder &order, AfterUnlock &afterUnlock)
{
    m_stopOrder = order;
    if (m_service->run)
        afterUnlock.help([self = shared_from_this()] { self->beginStop(); },
                         HelperPool::Kind::Chore);
    else
        afterUnlock.post(m_mailbox, inTurn(&RunDriver::beginStop));
}

void RunDriver::cleanUp(AfterUnlock &afterUnlock)
{
    if (m_cleanUp == CleanUp::Offered)
        m_cleanUp = CleanUp::Ordered;
    else
        afterUnlock.post(m_mailbox, inTurn(&RunDriver::deleteObjects));
}

void RunDriver::loseThread(AfterUnlock &afterUnlock)
{
    m_threadIsLost = true;
    checkFuturesSoon(afterUnlock);
}

void RunDriver::endWaiting(AfterUnlock &afterUnlock)
{
    Q_ASSERT(m_run->isAbandoned());
    if (!m_mailbox)
        return;
    afterUnlock.post(m_mailbox, [self = shared_from_this()] {
        self->m_waitingIsEnded = true;
        self->checkFutures();
    });
}

void RunDriver::retire()
{
    m_run->retire();
    m_service.reset();
    m_borrowed.reset();
}

void RunDriver::deliverQueuedCalls()
{
    if (RunTasks *tasks = m_run->tasks())
        tasks->deliverQueuedCalls();
    if (m_awaitsJobs)
        m_mailbox->post([self = shared_from_this()] { self->checkFutures(); });
    if (!m_run->scope().isOnThread() || !m_run->scope().hasObjects())
        return;
    const CallbackScope inside(*m_run, {u"a slot of"});
    m_run->scope().deliverQueuedCalls();
    deliverBacklog();
}

// The results and signals that wait for the run's objects go ahead of its end, and leave a fifth of
// the time for that.
void RunDriver::deliverBacklog()
{
    RunScope &scope = m_run->scope();
    const auto queue =
        scope.isOnThread() && scope.hasObjects() ? DeliveryQueue::ofThisThread() : nullptr;
    if (!queue)
        return;
    std::vector<Detail::Parcel> parcels = queue->takeIf(
        [&](const Detail::Channel &channel) { return scope.holds(channel.receiverHere()); });
    if (parcels.empty())
        return;

    const Instant now = realNow();
    const Instant end =
        std::max(now + LeastTimeForBacklog, m_run->deadline(&ServiceMachine::endBy));
    const CallbackScope inside(*m_run, {u"a slot of"});
    auto next = parcels.begin();
    for (; next != parcels.end() && realNow() < end - (end - now) / 5; ++next)
        Detail::Channel::deliver(std::move(*next));
    if (next != parcels.end()) {
        m_run->fail(
            {Error::Kind::Timeout,
             u"%1 signals and results for it were never delivered"_s.arg(parcels.end() - next)});
    }
}

// Once the run is abandoned, no callback begins.
template <class Function>
Error RunDriver::call(QStringView what, const Function &function, Step step)
{
    if (m_run->isAbandoned())
        return {};
    const CallbackScope inside(*m_run, {what}, this, step);
    return callCatching({what}, m_run->name(), function);
}

void RunDriver::reportEnding(ReportQueue::Delivery delivery) const
{
    RunHost &host = m_run->host();
    // A borrowed thread may be ending, and then has to find its next job at once.
    if (!m_borrowed)
        return host.reports().submit(host, std::move(delivery));
    Transaction transaction(host);
    delivery(transaction);
}

Closure RunDriver::inTurn(void (RunDriver::*function)())
{
    return [self = shared_from_this(), function] {
        if (RunScope &scope = self->m_run->scope(); scope.isFree())
            (*self.*function)();
        else
            scope.inTurn([self, function] { (*self.*function)(); });
    };
}

void RunDriver::begin()
{
    m_run->scope().open(m_mailbox);
    if (!m_borrowed)
        CallbackScope::dedicateThreadTo(m_run->host(), m_run.get());
    if (m_run->isAbandoned() || m_threadIsLost) {
        m_run->report(&ServiceMachine::started, Report{{Error::Kind::Cancelled, u"cancelled"_s}});
        return;
    }
    callStart(m_service->start);
}

void RunDriver::callStart(const std::function<Error(Context)> &start)
{
    Q_ASSERT(m_run->scope().isOnThread());
    const auto invoke = [&] { return start ? start(m_run->context()) : Error(); };
    const Error error = call(u"start of", invoke, Step::Start);
    if (error || !m_asyncStep.hasFutures())
        finishStart(error);
    else
        awaitFutures(Step::Start);
}

void RunDriver::finishStart(const Error &error)
{
    m_asyncStep.reset();
    const ServiceKind *kind = m_service->kind.get();
    if (!error && kind && !std::exchange(m_kindHasStarted, true)) {
        callStart(kind->start);
        return;
    }

    if (error)
        return reportFailedStart(m_run->judge(error));
    m_run->report(&ServiceMachine::started, Report());
    if (!m_run->hasRunCallback())
        return;
    m_isInRunCallback = true;
    if (m_run->cancellation().isCancelled())
        QThread::currentThread()->requestInterruption();
    const Error result = call(u"run of", [this] { return m_service->run(m_run->context()); });
    m_isInRunCallback = false;
    m_run->report(&ServiceMachine::runReturned, m_run->judge(result));
}

// If the start has left nothing to delete, the run ends here, which saves a turn of the event loop.
void RunDriver::reportFailedStart(const Report &report)
{
    m_run->endTasks();
    if (m_run->supervisor())
        m_run->supervisor()->fail(report.error);
    RunScope &scope = m_run->scope();
    const bool isBare =
        scope.isFree() && !scope.hasObjects() && !m_run->tasks() && m_run->timers().closeIfEmpty();

    Transaction transaction(m_run->host());
    m_cleanUp = isBare ? CleanUp::Offered : CleanUp::AsJob;
    transaction->deliver(id(), &ServiceMachine::started, report);
    transaction.applyEffects();
    if (std::exchange(m_cleanUp, CleanUp::AsJob) == CleanUp::Ordered) {
        scope.beginClosing();
        if (!m_borrowed)
            CallbackScope::dedicateThreadTo(m_run->host(), nullptr);
        reportCleanedUp(transaction);
    }
}

// A child process is asked first, so that even a probe of the host's own shows its hang.
void RunDriver::beginProbe(ProbeKind kind)
{
    RunScope &scope = m_run->scope();
    if (!scope.isOnThread() || !scope.remote())
        return callProbe(kind);
    scope.remote()->probe(kind, [self = shared_from_this(), kind](const Error &thrown) {
        self->callProbe(kind, thrown);
    });
}

void RunDriver::callProbe(ProbeKind kind, Error thrown)
{
    const std::array probes{&m_service->status, &m_service->liveness, &m_service->readiness};
    const std::function<CheckResult()> &probe = *probes.at(std::size_t(kind));

    // With no probe to call, reaching this point shows that the event loop answers.
    CheckResult result;
    if (probe && !thrown && m_run->isRunning()) {
        thrown = call(Callback::ofProbe(kind).what, [&] {
            result = probe();
            return Error();
        });
    }
    // A callback's own event loop lets probes through, but the service's work waits for its end.
    if (RunScope &scope = m_run->scope(); kind == ProbeKind::Status && result.health == Health::Ok
                                          && scope.isOnThread() && scope.isInCallback()) {
        const Occupation outer = m_mailbox->watch().occupation();
        if (outer.length >= m_service->probeTimeout)
            result = {Health::Degraded,
                      u"busy with %1, which runs an event loop"_s.arg(outer.what)};
    }
    m_run->report(&ServiceMachine::probeAnswered, kind, result, thrown);
}

void RunDriver::beginStop()
{
    Q_ASSERT(m_run->cancellation().isCancelled());
    // `stop` must find the tokens raised.
    m_run->cancellation().reason();
    if (m_stopOrder.awaitsDrainTokens)
        m_run->host().awaitDrainTokens();
    if (m_borrowed && m_borrowed->isServedByHand())
        deliverQueuedCalls();
    deliverBacklog();
    callStop(m_service->kind ? m_service->kind->stop : m_service->stop);
}

void RunDriver::callStop(const std::function<Error(QDeadlineTimer)> &stop)
{
    const auto invoke = [&] { return stop ? stop(toDeadline(stopDeadline())) : Error(); };
    const Error error = call(u"stop of", invoke, Step::Stop);
    if (error || !m_asyncStep.hasFutures())
        finishStop(error);
    else if (m_run->scope().isOnThread())
        awaitFutures(Step::Stop);
    else
        m_mailbox->post([self = shared_from_this()] { self->awaitFutures(Step::Stop); });
}

Instant RunDriver::stopDeadline() const
{
    if (m_run->supervisor())
        return m_run->deadline(&ServiceMachine::endBy);
    RunHost &host = m_run->host();
    const Instant awake = m_stopOrder.deadline;
    if (const auto pauses = host.knownPauses()->at(realNow()); pauses && m_stopOrder.isInShutdown)
        return after(awake, std::chrono::floor<Duration>(*pauses));

    // A pause that has just ended moves the deadline, and so does progress since the order.
    const Transaction transaction(host);
    const Instant extended =
        transaction->isShuttingDown() ? awake : transaction->service(id().service).endBy();
    return transaction->clock().toReal(std::max(awake, extended));
}

void RunDriver::finishStop(const Error &error)
{
    m_asyncStep.reset();
    if (m_service->kind && !m_kindsStopError) {
        m_kindsStopError = error;
        // In case the wait for them was cut short.
        if (m_run->hasChildren())
            m_run->host().childrenStopped(id());
        callStop(m_service->stop);
        return;
    }
    m_run->endTasks();
    const Error first = m_kindsStopError.value_or(Error());
    if (first && error)
        m_run->warn(u"ended badly"_s, error);
    if (m_run->supervisor())
        m_run->supervisor()->stopped(first ? first : error);
    reportEnding([run = id(), result = first ? first : error](Transaction &transaction) {
        transaction->deliver(run, &ServiceMachine::stopReturned, result);
    });
}

void RunDriver::awaitFutures(Step step)
{
    // Through the mailbox, so that the `run` callback does not begin inside a watcher's own event.
    const Closure changed = [self = shared_from_this()] {
        self->m_mailbox->post([self] { self->checkFutures(); });
    };
    // In a child process, the cancellation does not come through this driver.
    std::shared_ptr<void> onCancel;
    if (m_run->supervisor() && step == Step::Start)
        onCancel = std::make_shared<std::stop_callback<Closure>>(
            m_run->cancellation().stopToken().get(), changed);
    m_asyncStep.await(step, m_run->scope().object(), [changed, onCancel] { changed(); });
    checkFutures();
}

void RunDriver::checkFutures()
{
    if (!isAsync())
        return;
    if (m_run->scope().isInCallback()) {
        m_run->scope().inTurn([self = shared_from_this()] { self->checkFutures(); });
        return;
    }

    if (m_awaitsJobs) {
        if (!m_run->tasks()->isAnyJobExecuting())
            deleteObjects();
        return;
    }

    const bool isStart = m_asyncStep.step() == Step::Start;
    AsyncStep::Progress progress = m_asyncStep.progress(m_run->name());
    QList<Error> &errors = progress.errors;
    // A failed start is over at once, but a stop waits for all that it began.
    if (progress.isWaiting && !(isStart && !errors.isEmpty())) {
        // A child process cancels its start itself, or is killed.
        if (isStart && !m_run->scope().remote()
            && m_run->cancellation().reason() != Context::CancelReason::NotCancelled)
            errors.prepend({Error::Kind::Cancelled, u"cancelled while starting"_s});
        else if (m_threadIsLost)
            errors.prepend(
                {Error::Kind::Unavailable, u"its borrowed thread ended before its stop"_s});
        else if (!m_waitingIsEnded && !m_run->isStranded())
            return;
    }

    for (qsizetype further = 1; further < errors.size(); ++further)
        m_run->warn(u"has a further error"_s, errors.at(further));
    if (isStart)
        finishStart(errors.value(0));
    else
        finishStop(errors.value(0));
}

void RunDriver::deleteObjects()
{
    RunScope &scope = m_run->scope();
    m_run->endTasks();
    m_awaitsJobs = m_run->tasks() && m_run->tasks()->isAnyJobExecuting();
    if (m_awaitsJobs) {
        auto *recheck = new QTimer(scope.object());
        recheck->callOnTimeout(recheck, [self = shared_from_this()] {
            self->m_mailbox->post([self] { self->checkFutures(); });
        });
        recheck->start(CleanUpRecheck);
        return;
    }
    if ((scope.hasObjects() || m_run->tasks()) && !m_borrowed
        && QThread::currentThread()->loopLevel() > 1) {
        // One of the service's slots is in a nested event loop, and will return into these objects.
        QTimer::singleShot(CleanUpRecheck, scope.object(), [self = shared_from_this()] {
            self->m_mailbox->post(self->inTurn(&RunDriver::deleteObjects));
        });
        return;
    }
    if (m_borrowed && m_borrowed->isServedByHand())
        deliverQueuedCalls();
    deliverBacklog();
    {
        const CallbackScope destructors(*m_run, {u"a destructor of"});
        m_run->deleteObjects();
    }
    if (!m_borrowed)
        CallbackScope::dedicateThreadTo(m_run->host(), nullptr);
    reportEnding([self = shared_from_this()](Transaction &transaction) {
        self->reportCleanedUp(transaction);
    });
}

void RunDriver::reportCleanedUp(Transaction &transaction)
{
    m_run->host().retire(transaction, id());
    transaction->deliver(id(), &ServiceMachine::cleanedUp);
}

} // namespace Steward::Private
