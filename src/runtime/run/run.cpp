// The steps of a run, from its launch to its cleanup.

#include "runtime/engine/inbox.h"
#include "runtime/run/run_p.h"
#include "runtime/threads/realtime.h"

#include <Steward/servicekind.h>

using namespace Qt::StringLiterals;

namespace Steward::Private {

namespace {

constexpr Duration NestedLoopRecheck{10};
thread_local Run::Step stepOnThisThread = Run::Step::None;

} // namespace

Run::Callback::Callback(Run &run, Step step)
    : m_run(run),
      m_scope(*run.m_engine, &run),
      m_outerStep(std::exchange(stepOnThisThread, step)),
      m_onThread(run.isOnThread())
{
    if (m_onThread)
        ++run.m_depth;
}

Run::Callback::~Callback()
{
    stepOnThisThread = m_outerStep;
    if (m_onThread)
        m_run.leaveCallback();
}

void Run::leaveCallback()
{
    if (--m_depth > 0 || m_waitingTheirTurn.empty())
        return;
    m_mailbox->post([run = shared_from_this()] {
        while (run->m_depth == 0 && !run->m_waitingTheirTurn.empty()) {
            const Job job = std::move(run->m_waitingTheirTurn.front());
            run->m_waitingTheirTurn.pop_front();
            job();
            run->m_mailbox->runUrgent();
        }
    });
}

bool Run::Callback::isIn(const Run &run, Step step)
{
    return CallbackScope::innermostRun() == &run && stepOnThisThread == step;
}

Run::Run(std::shared_ptr<Engine> engine, RunId id, std::shared_ptr<const Service> service,
         std::shared_ptr<BorrowedThread> borrowed)
    : m_engine(std::move(engine)),
      m_id(id),
      m_name(service->name),
      m_service(std::move(service)),
      m_borrowed(std::move(borrowed))
{
}

void Run::launch(Transaction &transaction, std::shared_ptr<Mailbox> mailbox)
{
    m_mailbox = std::move(mailbox);
    m_resumedAt = transaction->now().real;
    transaction.post(m_mailbox, [self = shared_from_this()] { self->callStart(); });
}

void Run::neverLaunched(Transaction &transaction, const Error &why)
{
    end(transaction);
    transaction->deliver(m_id, &ServiceMachine::launchFailed, why);
}

void Run::admit(Transaction &transaction)
{
    m_admitted = true;
    m_resumedAt = transaction->now().real;
}

void Run::poll(Transaction &transaction, ProbeKind kind)
{
    const auto call = [self = shared_from_this(), kind](auto...) { self->callProbe(kind); };
    // A service with `run` keeps its own thread busy.
    if (m_service->run)
        transaction.help({call, [this] { return !isRunning(); }});
    else
        transaction.post(m_mailbox, call, Mailbox::Priority::Urgent);
}

void Run::drain(Transaction &transaction)
{
    if (Job raise = m_drainToken.fire()) {
        m_engine->m_laggingDrainTokens.push_back(m_drainToken.peek());
        transaction.help(std::move(raise));
    }
    if (m_children)
        transaction.later([children = m_children] { children->drain(); });
}

void Run::cancel(Transaction &transaction, Context::CancelReason reason)
{
    if (Job raise = m_stopToken.fire()) {
        m_tokenLags = true;
        transaction.help(std::move(raise));
    }
    m_reason = reason;
    m_sleepers.notify_all();
    if (m_isPutOff)
        transaction.post(m_mailbox, [self = shared_from_this()] { self->checkFutures(); });
}

void Run::stop(Transaction &transaction, Instant stopBy, Instant abandonAt)
{
    m_stopBy = transaction->clock().toAwake(stopBy);
    m_abandonAt = transaction->clock().toAwake(abandonAt);
    const auto self = shared_from_this();
    const auto call = [self] { self->callStop(); };
    if (m_service->run)
        transaction.help(call, HelperPool::Kind::Chore);
    else
        transaction.post(m_mailbox, [self, call] { self->inTurn(call); });
}

void Run::cleanUp(Transaction &transaction)
{
    transaction.post(
        m_mailbox, [self = shared_from_this()] { self->inTurn([self] { self->deleteScope(); }); });
}

void Run::abandon(Transaction &transaction)
{
    m_abandoned = true;
    if (m_children)
        stopChildrenNow(transaction);
}

void Run::loseThread(Transaction &transaction)
{
    m_threadLost = true;
    transaction.post(m_mailbox, [self = shared_from_this()] { self->checkFutures(); });
    transaction->deliver(m_id, &ServiceMachine::threadLost);
}

void Run::endWaits(Transaction &transaction)
{
    m_waitsAreEnded = true;
    if (m_mailbox)
        transaction.post(m_mailbox, [self = shared_from_this()] { self->checkFutures(); });
}

// Keeps the job out of a callback's nested event loop, and behind those that were kept out before.
void Run::inTurn(Job job)
{
    if (m_depth > 0 || !m_waitingTheirTurn.empty())
        m_waitingTheirTurn.push_back(std::move(job));
    else
        job();
}

Report Run::judge(const Service &service, const Error &error)
{
    if (!error || !service.isExpectedError || error.is(Error::Kind::Exception) || m_abandoned)
        return {error};
    bool expected = false;
    const Error thrown = call(u"isExpectedError", [&] {
        expected = service.isExpectedError(error);
        return Error();
    });
    return {thrown ? thrown : error, expected};
}

void Run::callStart()
{
    m_thread = QThread::currentThread();
    if (!m_borrowed)
        CallbackScope::dedicateThreadTo(*m_engine);
    if (m_abandoned || m_threadLost) {
        report(&ServiceMachine::started, Report{{Error::Kind::Cancelled, u"cancelled"_s}});
        return;
    }
    const ServiceKind *kind = m_service->kind.get();
    if (const Error refusal =
            kind && kind->inbox ? kind->inbox->claim(shared_from_this()) : Error())
        finishStart(refusal);
    else
        callStartStep(m_service->start);
}

void Run::callStartStep(const std::function<Error(Context)> &start)
{
    const Error error = start && !m_abandoned ? call(
                            u"start", [&] { return start(context()); }, Step::Start)
                                              : Error();
    if (error || m_futures.empty())
        finishStart(error);
    else
        awaitFutures(Step::Start);
}

void Run::finishStart(const Error &error)
{
    m_futures.clear();
    if (!error && m_service->kind && !std::exchange(m_kindHasStarted, true)) {
        callStartStep(m_service->kind->start);
        return;
    }
    const Report verdict = judge(*m_service, error);
    {
        Transaction transaction(*m_engine);
        // Even if the run was cancelled meanwhile: they were accepted, and go ahead of its `stop`.
        if (!error && m_service->kind && m_service->kind->inbox) {
            m_engine->m_calls.beginRun(m_id.service);
            offerCalls(transaction);
        }
        transaction->deliver(m_id, &ServiceMachine::started, verdict);
    }
    if (error || !m_service->run)
        return;
    const Error result =
        m_abandoned ? Error() : call(u"run", [this] { return m_service->run(context()); });
    report(&ServiceMachine::runReturned, judge(*m_service, result));
}

Error Run::startKind()
{
    if (!Callback::isIn(*this, Step::Start) || !m_service->kind
        || std::exchange(m_kindHasStarted, true))
        return {};
    return m_service->kind->start ? m_service->kind->start(context()) : Error();
}

void Run::beginNextCall()
{
    std::optional<std::pair<CallTable::Key, CallTable::Call>> next;
    {
        Transaction transaction(*m_engine);
        if (!m_service || m_abandoned)
            return;
        CallTable &calls = m_engine->m_calls;
        const ServiceMachine &service = transaction->service(m_id.service);
        next = calls.takeNext(m_id.service,
                              [&](Instant since) { return service.hasTimeForCall(since); });
        transaction->setWaitingCalls(m_id.service, calls.waitingFor(m_id.service));
    }
    if (!next)
        return;
    Context::Alarm timeout(this, [engine = m_engine, key = next->first](const void *) {
        std::shared_ptr<Detail::Request> finished; // users' captures, so it must outlast the lock
        const Transaction transaction(*engine);
        finished = engine->m_calls.finish(key);
    });
    callGuarded(u"a call", [&] { next->second.request->begin(context(), std::move(timeout)); });
}

void Run::callProbe(ProbeKind kind)
{
    const std::array probes{std::pair(QStringView(u"status"), &m_service->status),
                            std::pair(QStringView(u"liveness"), &m_service->liveness),
                            std::pair(QStringView(u"readiness"), &m_service->readiness)};
    const auto &probe = probes.at(std::size_t(kind));

    // With no function, to have come this far is the answer.
    CheckResult result;
    Error thrown;
    if (*probe.second && isRunning()) {
        thrown = call(probe.first, [&] {
            result = (*probe.second)();
            return Error();
        });
    }
    report(&ServiceMachine::probeAnswered, kind, result, thrown);
}

void Run::callStop()
{
    // `stop` must find the tokens raised.
    cancelReason();
    m_engine->awaitDrainTokens();
    if (m_borrowed && m_borrowed->isDraining())
        deliverQueuedCalls();

    callStopStep(m_service->kind ? m_service->kind->stop : m_service->stop);
}

void Run::callStopStep(const std::function<Error(QDeadlineTimer)> &stop)
{
    const QDeadlineTimer deadline = toDeadline(Transaction(*m_engine)->clock().toReal(m_stopBy));
    const Error error = stop && !m_abandoned ? call(
                            u"stop", [&] { return stop(deadline); }, Step::Stop)
                                             : Error();
    if (error || m_futures.empty())
        finishStop(error);
    else if (isOnThread())
        awaitFutures(Step::Stop);
    else
        m_mailbox->post([self = shared_from_this()] { self->awaitFutures(Step::Stop); });
}

void Run::finishStop(const Error &error)
{
    m_futures.clear();
    if (m_service->kind && !m_kindsStopError) {
        m_kindsStopError = error;
        if (m_children)
            childrenStopped();
        callStopStep(m_service->stop);
        return;
    }
    const Error first = m_kindsStopError.value_or(Error());
    if (first && error)
        warn(u"ended badly"_s, error);
    report(&ServiceMachine::stopReturned, first ? first : error);
}

void Run::deleteScope()
{
    if (m_scope && !m_borrowed && QThread::currentThread()->loopLevel() > 1) {
        // A slot of the service's is in a nested event loop, and will return into its objects.
        QTimer::singleShot(NestedLoopRecheck, m_scope, [self = shared_from_this()] {
            self->m_mailbox->post([self] { self->inTurn([self] { self->deleteScope(); }); });
        });
        return;
    }
    if (m_borrowed && m_borrowed->isDraining())
        deliverQueuedCalls();
    {
        const Callback destructors(*this, Step::None);
        m_isEnding = true;
        m_thread = nullptr;
        delete std::exchange(m_scope, nullptr);
    }
    Transaction transaction(*m_engine);
    end(transaction);
    transaction->deliver(m_id, &ServiceMachine::cleanedUp);
}

// From here on only a Context can keep the run, and it must not keep the service.
void Run::end(Transaction &transaction)
{
    if (m_children) {
        stopChildrenNow(transaction);
        m_engine->m_adopters.erase(shared_from_this());
    }
    Engine::Slot &slot = m_engine->m_slots.at(m_id.service);
    if (!slot.thread)
        slot.abandoned.reset();
    slot.run.reset();
    m_service.reset();
    m_borrowed.reset();
}

} // namespace Steward::Private
