// The ways to wait for an engine to stop.

#include "runtime/engine/engine.h"
#include "runtime/engine/transaction.h"
#include "runtime/run/callback.h"
#include "runtime/run/run.h"
#include "runtime/threads/realtime.h"

#include <QAbstractEventDispatcher>
#include <QCoreApplication>

namespace Steward::Private {

using State = GroupState;

namespace {

// How long helpers get to end when the budget is already spent.
constexpr Duration GraceForHelpers{100};
constexpr Duration ServingInterval{1};
constexpr Duration NudgeInterval{10};

} // namespace

bool Engine::waitForStopped(QDeadlineTimer deadline)
{
    const std::shared_ptr<Engine> self = shared_from_this(); // a slot may delete the owner
    if (state() == State::NeverStarted || CallbackScope::isInside(*this))
        return false;

    const Instant until = toInstant(deadline);
    const bool hasEvents = QCoreApplication::instance() && QAbstractEventDispatcher::instance();
    if (hasEvents && !processEventsUntilStopped(until))
        return false;
    std::unique_lock lock(m_mutex);
    if (!m_changed.wait_until(lock, until, [this] { return m_machine.state() == State::Stopped; }))
        return false;
    const std::vector<QFuture<void>> futures = m_doneFutures;
    lock.unlock();

    awaitHelper([&] { return std::ranges::all_of(futures, &QFuture<void>::isFinished); });
    awaitLastWords(hasEvents);
    // The results and signals that services queued to this thread in their last moments.
    if (hasEvents)
        QCoreApplication::sendPostedEvents();
    m_notices->deliverAll();
    return true;
}

void Engine::awaitLastWords(bool withResults)
{
    m_log.flush(realNow() + HelperPatience);
    if (withResults)
        awaitHelper([this] { return m_callsBeingAnswered == 0; });
    std::unique_lock lock(m_mutex);
    const std::vector<std::weak_ptr<Engine>> adopted = m_adopted;
    lock.unlock();
    for (const std::weak_ptr<Engine> &weak : adopted) {
        if (const std::shared_ptr<Engine> children = weak.lock())
            children->awaitLastWords(withResults);
    }
}

void Engine::awaitChange(std::unique_lock<std::mutex> &lock, const std::function<bool()> &isOver)
{
    ++m_watchers;
    m_changed.wait(lock, isOver);
    --m_watchers;
}

// A QEventLoop would return at once on a thread that is quitting.
bool Engine::processEventsUntilStopped(Instant deadline)
{
    // This repeats, as a nested event loop may swallow a single wake-up.
    QTimer waker;
    waker.setTimerType(Qt::PreciseTimer);
    waker.callOnTimeout(&waker, [&] {
        const bool isOver = state() == State::Stopped || realNow() >= deadline;
        waker.start(isOver ? NudgeInterval : intervalUntil(deadline));
    });
    if (deadline != Never)
        waker.start(intervalUntil(deadline));

    const auto mailbox = std::make_shared<Mailbox>();
    const std::unique_ptr<QObject> receiver = mailbox->open();
    std::unique_lock lock(m_mutex);
    const auto wakerPlace = m_stopWakers.insert(m_stopWakers.end(), [mailbox, &waker] {
        mailbox->post([&waker] { waker.start(NudgeInterval); });
    });
    // Even with no time to wait, what is already queued is served.
    for (bool first = true; m_machine.state() != State::Stopped; first = false) {
        if (!first && realNow() >= deadline)
            break;
        lock.unlock();
        QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents
                                        | QEventLoop::ExcludeUserInputEvents);
        lock.lock();
    }
    m_stopWakers.erase(wakerPlace);
    return m_machine.state() == State::Stopped;
}

void Engine::awaitHelpers()
{
    const Instant budget = read(&Machine::abandonAt);
    joinHelpers(std::max(budget, realNow() + GraceForHelpers));
}

void Engine::joinHelpers(Instant deadline)
{
    m_helpers->join(deadline);
    std::unique_lock lock(m_mutex);
    const std::vector<std::weak_ptr<Engine>> adopted = m_adopted;
    lock.unlock();
    for (const std::weak_ptr<Engine> &weak : adopted) {
        if (const std::shared_ptr<Engine> children = weak.lock())
            children->joinHelpers(deadline);
    }
}

void Engine::disown()
{
    const bool mayWait = !CallbackScope::isInside(*this);

    std::unique_lock lock(m_mutex);
    if (m_machine.state() == State::Stopping && !mayWait) {
        m_orphaned = true;
        return;
    }
    lock.unlock();

    serveUntilStopped([] {});
    if (state() == State::Stopped && mayWait)
        awaitHelpers();
    dispose();
}

void Engine::serveUntilStopped(const Job &meanwhile)
{
    std::unique_lock lock(m_mutex);
    while (m_machine.state() == State::Stopping) {
        lock.unlock();
        serveCurrentThread();
        meanwhile();
        lock.lock();
        m_changed.wait_for(lock, ServingInterval,
                           [this] { return m_machine.state() == State::Stopped; });
    }
}

void Engine::endAbandonedWaits()
{
    Transaction transaction(*this);
    for (const auto &[id, slot] : m_slots) {
        if (slot.run && slot.run->isAbandoned())
            slot.run->endWaits(transaction);
    }
}

void Engine::awaitDrainTokens()
{
    std::unique_lock lock(m_mutex);
    std::erase_if(m_laggingDrainTokens, std::mem_fn(&std::stop_token::stop_requested));
    const std::vector<std::stop_token> lagging = m_laggingDrainTokens;
    lock.unlock();
    awaitHelper([&] { return std::ranges::all_of(lagging, &std::stop_token::stop_requested); });
}

// Lets go of what users gave the engine, on the calling thread. An abandoned run keeps its own.
void Engine::dispose()
{
    std::vector<std::shared_ptr<const void>> released;
    const std::lock_guard lock(m_mutex);
    const auto release = [&](auto &pointer) { released.push_back(std::move(pointer)); };
    for (auto &[id, slot] : m_slots) {
        release(slot.service);
        release(slot.borrowed);
    }
    for (Check &check : m_checks)
        release(check.definition);
    for (auto &[thread, borrowed] : m_borrowed)
        release(borrowed);
    m_borrowed.clear();
    std::ranges::for_each(m_donePromises, release);
    m_donePromises.clear();
}

} // namespace Steward::Private
