#include "runtime/launch/launcher.h"

#include "runtime/run/rundriver.h"

namespace Steward::Private {

namespace {

// Between batches the supervision thread attends to its timer.
constexpr std::size_t LargestBatch = 128;

} // namespace

Launcher::Launcher(RunHost &host, ServiceTable &services, const Ticker &ticker)
    : m_host(host),
      m_services(services),
      m_ticker(ticker)
{
}

void Launcher::launch(Transaction &transaction, RunId run)
{
    ServiceRecord &record = m_services[run.service];
    Q_ASSERT_X(!record.driver, "launch", "two runs of a service never overlap");
    record.driver =
        std::make_shared<RunDriver>(std::static_pointer_cast<RunHost>(m_host.shared_from_this()),
                                    run, record.definition, record.borrowed);
    if (run.number > 1 && transaction->service(run.service).hasFailedRepeats())
        record.driver->run().awaitRepeats();

    if (record.borrowed)
        launchOrRefuse(transaction, run.service, record.borrowed->refusal());
    else if (!hasThread(run.service))
        awaitThread(transaction, run.service);
    else if (record.definition->run && m_threads.ownedBy(run.service)->isInterruptionRequested())
        replaceThread(transaction, run.service);
    else
        launchOrRefuse(transaction, run.service, {});
}

void Launcher::awaitThread(Transaction &transaction, ServiceId id)
{
    if (m_threads.enqueue(id))
        requestThreads(transaction);
}

// Qt has no way to take a request for interruption back.
void Launcher::replaceThread(Transaction &transaction, ServiceId id)
{
    LoopThread *thread = m_threads.ownedBy(id);
    const auto ended = [self = shared(), id] {
        Transaction afterTheEnd(self->m_host);
        self->m_threads.threadEnded(id);
        self->awaitThread(afterTheEnd, id);
    };
    transaction.afterUnlock().post(thread->mailbox(), thread->ending(ended));
}

void Launcher::launchOrRefuse(Transaction &transaction, ServiceId id, const Error &refusal)
{
    ServiceRecord &record = m_services[id];
    const std::shared_ptr<RunDriver> driver = record.driver;
    if (refusal) {
        m_host.retire(transaction, driver->id());
        transaction->deliver(driver->id(), &ServiceMachine::launchFailed, refusal);
        return;
    }

    const Instant now = record.resumedAt = transaction->now().real;
    const std::shared_ptr<Mailbox> &mailbox =
        record.borrowed ? record.borrowed->mailbox() : m_threads.ownedBy(id)->mailbox();
    // A restart is often launched from the very thread that it is for, which costs no wake-up.
    if (record.borrowed && driver->id().number == 1)
        m_burst.post(mailbox, driver->launch(mailbox), now, transaction.afterUnlock());
    else
        transaction.afterUnlock().post(mailbox, driver->launch(mailbox));
}

void Launcher::requestThreads(Transaction &transaction)
{
    if (m_ticker.isRunning()) {
        transaction.afterUnlock().post(m_ticker.mailbox(),
                                       [self = shared()] { self->startThreads(); });
        return;
    }
    const Error tooLate(Error::Kind::Cancelled, QStringLiteral("abandoned"));
    while (!m_threads.queue().empty())
        launchOrRefuse(transaction, m_threads.dequeue(nullptr), tooLate);
}

// On the supervision thread.
void Launcher::startThreads()
{
    const QStringList names = m_host.read([this](const Machine &machine) {
        const std::deque<ServiceId> &queue = m_threads.queue();
        QStringList batch;
        for (std::size_t i = 0; i < std::min(queue.size(), LargestBatch); ++i)
            batch.append(machine.service(queue[i]).spec().name);
        return batch;
    });
    qsizetype left = names.size();
    LoopThread::startAll(names, [&](LoopThread::Attempt attempt) {
        Transaction transaction(m_host);
        const ServiceId id = m_threads.dequeue(std::move(attempt.thread));
        if (--left == 0 && !m_threads.queue().empty())
            requestThreads(transaction);
        launchOrRefuse(transaction, id, attempt.refusal);
    });
}

void Launcher::endThread(Transaction &transaction, ServiceId id)
{
    LoopThread *thread = m_threads.ownedBy(id);
    Q_ASSERT(thread);
    const auto ended = [self = shared(), id] { self->threadEnded(id); };
    transaction.afterUnlock().post(thread->mailbox(), thread->ending(ended));
}

// Once nothing of a service is left on its own thread.
void Launcher::threadEnded(ServiceId id)
{
    m_host.reports().submit(m_host, [this, id](Transaction &transaction) {
        m_threads.threadEnded(id);
        m_services[id].outstanding.reset();
        transaction->threadEnded(id);
    });
}

// In a shutdown they are saved up for one job.
void Launcher::deleteEndedThreads(Transaction &transaction)
{
    if (transaction->state() != GroupState::Stopping)
        transaction.afterUnlock().help(m_threads.takeDeletions(), HelperPool::Kind::Chore);
}

std::shared_ptr<BorrowedThread> Launcher::borrow(QThread *thread)
{
    const auto find = [&](const Machine &) { return m_threads.findBorrowed(thread); };
    if (std::shared_ptr<BorrowedThread> known = m_host.read(find))
        return known;

    std::shared_ptr<BorrowedThread> fresh =
        BorrowedThread::borrow(thread, [weak = std::weak_ptr(shared())](BorrowedThread &ending) {
            if (const std::shared_ptr<Launcher> self = weak.lock())
                self->borrowedThreadEnding(ending);
        });
    const Transaction transaction(m_host);
    if (std::shared_ptr<BorrowedThread> known = find(*transaction))
        return known;
    m_threads.addBorrowed(thread, fresh);
    return fresh;
}

// On the borrowed thread, once its event loop has gone.
void Launcher::borrowedThreadEnding(BorrowedThread &thread)
{
    {
        Transaction transaction(m_host);
        // The latest added first, so that dependants stop before their dependencies.
        std::map<ServiceId, RunDriver *, std::greater<>> drivers;
        for (const auto &[id, record] : m_services) {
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

void Launcher::serveCurrentThread()
{
    std::shared_ptr<BorrowedThread> borrowed;
    std::vector<std::shared_ptr<RunDriver>> awaitingFutures;
    {
        const SharedMachine::Access lock = m_host.lock();
        borrowed = m_threads.findBorrowed(QThread::currentThread());
        if (!borrowed)
            return;
        for (const auto &[id, record] : m_services) {
            const std::shared_ptr<RunDriver> &driver = record.driver;
            if (driver && driver->borrows(*borrowed)
                && (driver->isAsync() || driver->run().hasTasks())) {
                awaitingFutures.push_back(driver);
            }
        }
    }
    for (const std::shared_ptr<RunDriver> &driver : awaitingFutures)
        driver->deliverQueuedCalls();
    borrowed->serveByHand();
}

} // namespace Steward::Private
