// How an engine gets threads for its services and checks, and hears of their end.

#include "runtime/engine/engine.h"
#include "runtime/engine/transaction.h"
#include "runtime/run/callback.h"
#include "runtime/run/run.h"

namespace Steward::Private {

namespace {
// Between batches the supervision thread attends to its timer.
constexpr std::size_t LargestBatch = 128;
} // namespace

std::shared_ptr<BorrowedThread> Engine::borrow(QThread *thread)
{
    // A deleted thread's address may have gone to a new one.
    const auto known = [&]() -> std::shared_ptr<BorrowedThread> {
        const auto entry = m_borrowed.find(thread);
        return entry != m_borrowed.end() && entry->second->exists() ? entry->second : nullptr;
    };
    if (const std::lock_guard lock(m_mutex); auto borrowed = known())
        return borrowed;

    const auto fresh =
        BorrowedThread::borrow(thread, [weak = weak_from_this()](BorrowedThread &borrowed) {
            if (const auto self = weak.lock())
                self->borrowedThreadEnding(borrowed);
        });
    const Transaction transaction(*this);
    if (auto borrowed = known())
        return borrowed;
    std::erase_if(m_borrowed, [](const auto &entry) { return !entry.second->exists(); });
    return m_borrowed[thread] = fresh;
}

// On the supervision thread.
void Engine::startThreads()
{
    std::unique_lock lock(m_mutex);
    QStringList names;
    for (std::size_t i = 0; i < std::min(m_awaitingThreads.size(), LargestBatch); ++i)
        names.append(m_machine.service(m_awaitingThreads[i]).spec().name);
    lock.unlock();

    std::vector<LoopThread::Attempt> attempts = LoopThread::startAll(names);

    Transaction transaction(*this);
    for (LoopThread::Attempt &attempt : attempts) {
        Slot &slot = m_slots.at(m_awaitingThreads.front());
        m_awaitingThreads.pop_front();
        slot.thread = std::move(attempt.thread);
        transaction.launch(slot, attempt.refusal);
    }
    if (!m_awaitingThreads.empty())
        transaction.requestThreads();
}

// The last act of a service's thread.
void Engine::threadEnded(ServiceId id)
{
    Transaction transaction(*this);
    m_endedThreads.push_back(std::move(m_slots.at(id).thread));
    m_slots.at(id).abandoned.reset();
    transaction->threadEnded(id);
}

void Engine::borrowedThreadEnding(BorrowedThread &thread)
{
    {
        Transaction transaction(*this);
        for (const auto &[id, slot] : m_slots) {
            if (slot.run && slot.run->borrowedThread() == &thread)
                slot.run->loseThread(transaction);
        }
    }
    thread.drain();
}

void Engine::serveCurrentThread()
{
    std::unique_lock lock(m_mutex);
    const auto entry = m_borrowed.find(QThread::currentThread());
    const auto borrowed = entry == m_borrowed.end() ? nullptr : entry->second;
    std::vector<std::shared_ptr<Engine>> children;
    for (const std::shared_ptr<Run> &adopter : m_adopters)
        children.push_back(adopter->children());
    std::vector<std::shared_ptr<Run>> awaitingFutures;
    if (borrowed) {
        for (const auto &[id, slot] : m_slots) {
            if (slot.run && slot.run->borrowedThread() == borrowed.get() && slot.run->isPutOff())
                awaitingFutures.push_back(slot.run);
        }
    }
    lock.unlock();

    for (const std::shared_ptr<Engine> &child : children)
        child->serveCurrentThread();
    for (const std::shared_ptr<Run> &run : awaitingFutures)
        run->deliverQueuedCalls();
    if (borrowed && borrowed->exists())
        borrowed->drain();
}

// On a helper.
void Engine::runCheck(CheckId id, const HealthCheck &check, const std::stop_token &token,
                      bool hasThread)
{
    CheckResult result;
    Error thrown;
    if (!hasThread) {
        result = LoopThread::refusedBySystem();
    } else if (state() != GroupState::Stopped) {
        const CallbackScope scope(*this);
        thrown = callCatching(u"check", check.name, [&] {
            result = check.check(token);
            return Error();
        });
    }
    Transaction transaction(*this);
    if (thrown) {
        m_log.note(Tell::Warning{0, check.name, QStringLiteral("is unhealthy"), thrown},
                   m_checks.at(id).logShare, transaction->now().real);
    }
    m_checks.at(id).abandoned.reset();
    transaction->checkAnswered(id, thrown ? CheckResult(thrown) : result);
}

} // namespace Steward::Private
