#pragma once

#include "runtime/engine/engine.h"
#include "values/disposal.h"

#include <QVarLengthArray>

namespace Steward::Private {

// One visit to an engine's machine. It takes the lock and sets the time. At its end it turns the
// machine's effects into jobs, releases the lock, and only then wakes the threads that have work.
class Transaction
{
public:
    // A timeout this near is left as it is when its reason goes away.
    static constexpr Duration BusyTick{2};

    explicit Transaction(Engine &engine);
    ~Transaction();
    Q_DISABLE_COPY_MOVE(Transaction)

    Machine *operator->() const { return &m_engine->m_machine; }

    void post(const std::shared_ptr<Mailbox> &mailbox, Job job,
              Mailbox::Priority priority = Mailbox::Priority::Ordinary);
    void help(Job job, HelperPool::Kind kind = HelperPool::Kind::UsersCode);
    void help(HelperPool::Poll poll);
    // Runs on this thread once the lock is released. Never for users' code.
    void later(Job job);

    void launch(Engine::Slot &slot, const Error &refusal);
    void requestThreads();
    void ringAlarms(Instant upTo);
    void expireCalls(Instant upTo);

private:
    std::shared_ptr<const void> holdManualClock() const;
    void applyEffects();
    void tidy();

    // In transaction_effects.cpp.
    Run *find(RunId id) const;
    void notify(Notice notice);
    template <class T, class... Result>
    void fulfil(Engine::Promise<T> promise, const Result &...result);
    void apply(const Do::Launch &effect);
    void apply(const Do::Admit &effect);
    void apply(const Do::Drain &effect);
    void apply(const Do::Cancel &effect);
    void apply(const Do::Stop &effect);
    void apply(const Do::CleanUp &effect);
    void apply(const Do::Poll &effect);
    void apply(const Do::DropCalls &effect);
    void giveUp(std::shared_ptr<Detail::Request> request, const Error &why,
                std::shared_ptr<Detail::Inbox> logger = nullptr);
    void apply(const Do::EndThread &effect);
    void apply(const Do::Abandon &effect);
    void apply(const Do::RunCheck &effect);
    void apply(const Do::CancelCheck &effect);
    void apply(Tell::Added &news);
    void apply(Tell::Changed &news);
    void apply(Tell::Failed &news);
    void apply(Tell::Trouble &news);
    void apply(Tell::Warning &news);
    void apply(Tell::Detached &news);
    void apply(Tell::Removed &news);
    void apply(Tell::StateChanged &news);
    void apply(Tell::HealthChanged &news);
    void apply(Tell::Refreshed &news);
    void apply(Tell::Stopped &news);

    const std::shared_ptr<Engine> m_engine;
    std::unique_lock<std::mutex> m_lock;
    Disposal::Objects m_garbage;
    std::optional<Disposal> m_disposal;
    QVarLengthArray<std::pair<std::shared_ptr<Mailbox>, Mailbox::Priority>, 4> m_wakes;
    std::vector<std::pair<Job, HelperPool::Kind>> m_helperJobs;
    std::vector<HelperPool::Poll> m_polls;
    std::vector<Job> m_laterJobs;
    bool m_hasNotices = false;
    bool m_reachedStopped = false;
};

} // namespace Steward::Private
