#include "runtime/engine/launching.h"

#include "runtime/run/rundriver.h"

namespace Steward::Private {

namespace {

// Between batches the supervision thread attends to its timer.
constexpr std::size_t LargestBatch = 128;

void requestThreads(Transaction &transaction);

void launchOrRefuse(Transaction &transaction, ServiceId id, const Error &refusal)
{
    ServiceRecord &record = transaction.state().services[id];
    const std::shared_ptr<RunDriver> driver = record.driver;
    if (refusal) {
        driver->retire(transaction);
        transaction->deliver(driver->id(), &ServiceMachine::launchFailed, refusal);
        return;
    }
    EngineState &state = transaction.state();
    const Instant now = record.resumedAt = transaction->now().real;
    const std::shared_ptr<Mailbox> &mailbox =
        record.borrowed ? record.borrowed->mailbox() : state.threads.ownedBy(id)->mailbox();
    // A restart is often launched from the very thread that it is for, which costs no wake-up.
    if (record.borrowed && driver->id().number == 1)
        state.launchBurst.post(mailbox, driver->launch(mailbox), now, transaction.afterUnlock());
    else
        transaction.afterUnlock().post(mailbox, driver->launch(mailbox));
}

QStringList namesOfNextBatch(const EngineState &state)
{
    const std::deque<ServiceId> &queue = state.threads.queue();
    QStringList names;
    for (std::size_t i = 0; i < std::min(queue.size(), LargestBatch); ++i)
        names.append(state.machine.service(queue[i]).spec().name);
    return names;
}

// On the supervision thread.
void startThreads(Engine &engine)
{
    const QStringList names = namesOfNextBatch(*engine.lock());
    qsizetype left = names.size();
    LoopThread::startAll(names, [&](LoopThread::Attempt attempt) {
        Transaction transaction(engine);
        ThreadTable &threads = transaction.state().threads;
        const ServiceId id = threads.dequeue(std::move(attempt.thread));
        if (--left == 0 && !threads.queue().empty())
            requestThreads(transaction);
        launchOrRefuse(transaction, id, attempt.refusal);
    });
}

void requestThreads(Transaction &transaction)
{
    EngineState &state = transaction.state();
    if (state.ticker.isRunning()) {
        transaction.afterUnlock().post(state.ticker.mailbox(),
                                       [engine = transaction.engine()] { startThreads(*engine); });
        return;
    }
    const Error tooLate(Error::Kind::Cancelled, QStringLiteral("abandoned"));
    while (!state.threads.queue().empty())
        launchOrRefuse(transaction, state.threads.dequeue(nullptr), tooLate);
}

// Once nothing of a service is left on its own thread.
void threadEnded(Engine &engine, ServiceId id)
{
    engine.reports().submit(engine, [id](Transaction &transaction) {
        transaction.state().threads.threadEnded(id);
        transaction.state().services[id].outstanding.reset();
        transaction->threadEnded(id);
    });
}

// On the borrowed thread, once its event loop has gone.
void borrowedThreadEnding(Engine &engine, BorrowedThread &thread)
{
    {
        Transaction transaction(engine);
        // The latest added first, so that dependants stop before their dependencies.
        std::map<ServiceId, RunDriver *, std::greater<>> drivers;
        for (const auto &[id, record] : transaction.state().services) {
            if (record.driver && record.driver->borrows(thread))
                drivers.emplace(id, record.driver.get());
        }
        for (const auto &[id, driver] : drivers) {
            driver->loseThread(transaction.afterUnlock());
            transaction->deliver(driver->id(), &ServiceMachine::threadLost);
        }
    }
    thread.serveByHand();
}

} // namespace

void launchRun(Transaction &transaction, RunId run)
{
    EngineState &state = transaction.state();
    ServiceRecord &record = state.services[run.service];
    Q_ASSERT_X(!record.driver, "launchRun", "two runs of a service never overlap");
    record.driver =
        std::make_shared<RunDriver>(transaction.engine(), run, record.definition, record.borrowed);
    if (record.borrowed)
        launchOrRefuse(transaction, run.service, record.borrowed->refusal());
    else if (state.threads.ownedBy(run.service))
        launchOrRefuse(transaction, run.service, {});
    else if (state.threads.enqueue(run.service))
        requestThreads(transaction);
}

void endThread(Transaction &transaction, ServiceId id)
{
    LoopThread *thread = transaction.state().threads.ownedBy(id);
    Q_ASSERT(thread);
    const auto ended = [engine = transaction.engine(), id] { threadEnded(*engine, id); };
    transaction.afterUnlock().post(thread->mailbox(), thread->ending(ended));
}

std::shared_ptr<BorrowedThread> borrowThread(Engine &engine, QThread *thread)
{
    if (std::shared_ptr<BorrowedThread> known = engine.lock()->threads.findBorrowed(thread))
        return known;

    std::shared_ptr<BorrowedThread> fresh =
        BorrowedThread::borrow(thread, [weak = engine.weak_from_this()](BorrowedThread &ending) {
            if (const std::shared_ptr<Engine> engine = weak.lock())
                borrowedThreadEnding(*engine, ending);
        });
    const Transaction transaction(engine);
    ThreadTable &threads = transaction.state().threads;
    if (std::shared_ptr<BorrowedThread> known = threads.findBorrowed(thread))
        return known;
    threads.addBorrowed(thread, fresh);
    return fresh;
}

void serveCurrentThread(Engine &engine)
{
    std::shared_ptr<BorrowedThread> borrowed;
    std::vector<std::shared_ptr<Engine>> children;
    std::vector<std::shared_ptr<RunDriver>> awaitingFutures;
    {
        const Engine::Access state = engine.lock();
        borrowed = state->threads.findBorrowed(QThread::currentThread());
        for (const auto &[id, link] : state->nesting.links())
            children.push_back(link.children());
        if (borrowed) {
            for (const auto &[id, record] : state->services) {
                if (record.driver && record.driver->borrows(*borrowed) && record.driver->isAsync())
                    awaitingFutures.push_back(record.driver);
            }
        }
    }

    for (const std::shared_ptr<Engine> &child : children)
        serveCurrentThread(*child);
    for (const std::shared_ptr<RunDriver> &driver : awaitingFutures)
        driver->deliverQueuedCalls();
    if (borrowed)
        borrowed->serveByHand();
}

} // namespace Steward::Private
