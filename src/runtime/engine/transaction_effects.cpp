// What each of the machine's effects means for the runtime. All of it runs under the engine's lock.

#include "runtime/engine/inbox.h"
#include "runtime/engine/transaction.h"
#include "runtime/run/run.h"

#include <Steward/servicekind.h>

namespace Steward::Private {

// Null for a run that failed to launch in this very transaction.
Run *Transaction::find(RunId id) const
{
    Run *run = m_engine->m_slots.at(id.service).run.get();
    return run && run->id() == id ? run : nullptr;
}

void Transaction::notify(Notice notice)
{
    m_hasNotices |= m_engine->m_notices->add(std::move(notice));
}

// One job each, as finishing a promise runs its continuation.
template <class T, class... Result>
void Transaction::fulfil(Engine::Promise<T> promise, const Result &...result)
{
    help([held = holdManualClock(), promise = std::move(promise), result...] {
        (promise->addResult(result), ...);
        promise->finish();
    });
}

void Transaction::apply(const Do::Launch &effect)
{
    Engine::Slot &slot = m_engine->m_slots.at(effect.run.service);
    slot.run = std::make_shared<Run>(m_engine, effect.run, slot.service, slot.borrowed);
    if (slot.borrowed || slot.thread) {
        launch(slot, slot.borrowed ? slot.borrowed->refusal() : Error());
        return;
    }
    m_engine->m_awaitingThreads.push_back(effect.run.service);
    if (m_engine->m_awaitingThreads.size() == 1)
        requestThreads();
}

void Transaction::apply(const Do::Admit &effect)
{
    find(effect.run)->admit(*this);
}

void Transaction::apply(const Do::Drain &effect)
{
    if (Run *run = find(effect.run))
        run->drain(*this);
}

void Transaction::apply(const Do::Cancel &effect)
{
    if (Run *run = find(effect.run))
        run->cancel(*this, effect.reason);
}

void Transaction::apply(const Do::Stop &effect)
{
    find(effect.run)->stop(*this, effect.stopBy, effect.abandonAt);
}

void Transaction::apply(const Do::CleanUp &effect)
{
    find(effect.run)->cleanUp(*this);
}

void Transaction::apply(const Do::Poll &effect)
{
    find(effect.run)->poll(*this, effect.probe);
}

void Transaction::apply(const Do::EndThread &effect)
{
    LoopThread &thread = *m_engine->m_slots.at(effect.service).thread;
    post(thread.mailbox(),
         thread.ending([engine = m_engine, id = effect.service] { engine->threadEnded(id); }));
}

void Transaction::apply(const Do::Abandon &effect)
{
    Engine::Slot &slot = m_engine->m_slots.at(effect.service);
    const ServiceMachine &service = (*this)->service(effect.service);
    if (service.isLive())
        slot.abandoned = std::make_unique<Lingering>(m_engine->m_path + service.spec().name);
    if (slot.run)
        slot.run->abandon(*this);
}

void Transaction::apply(const Do::RunCheck &effect)
{
    Engine::Check &check = m_engine->m_checks.at(effect.check);
    check.token = std::stop_source();
    const auto call = [engine = m_engine, id = effect.check, definition = check.definition,
                       token = check.token](bool hasThread) {
        engine->runCheck(id, *definition, token.get_token(), hasThread);
    };
    help({call, [token = check.token] { return token.stop_requested(); }});
}

void Transaction::apply(const Do::CancelCheck &effect)
{
    help([token = m_engine->m_checks.at(effect.check).token] { token.request_stop(); });
}

void Transaction::apply(Tell::Added &news)
{
    notify(std::move(news));
}

void Transaction::apply(Tell::Changed &news)
{
    m_engine->m_log.note(news);
    notify(std::move(news));
}

void Transaction::apply(Tell::Failed &news)
{
    m_engine->m_log.note(news, m_engine->m_slots.at(news.service).logShare, (*this)->now().real);
    notify(std::move(news));
}

void Transaction::apply(Tell::Trouble &news)
{
    const bool mayRepeat = !(*this)->isShuttingDown();
    m_engine->m_log.note(news, mayRepeat ? &m_engine->m_slots.at(news.service).logShare : nullptr,
                         (*this)->now().real);
}

void Transaction::apply(Tell::Warning &news)
{
    m_engine->m_log.note(news, m_engine->m_slots.at(news.service).warningShare,
                         (*this)->now().real);
}

void Transaction::apply(Tell::Detached &news)
{
    while (auto waiting = m_engine->m_detaches.extract(news.service))
        fulfil(std::move(waiting.mapped()), news.result);
}

void Transaction::apply(Tell::Removed &news)
{
    const std::shared_ptr<const Service> &service = m_engine->m_slots.at(news.service).service;
    if (service && service->kind && service->kind->inbox)
        service->kind->inbox->unlink(m_engine.get(), news.service);
    m_engine->m_calls.forget(news.service);
    m_engine->m_slots.erase(news.service);
    notify(std::move(news));
}

void Transaction::apply(Tell::StateChanged &news)
{
    m_engine->m_log.note(news, (*this)->trigger());
    notify(news);
    if (news.state == GroupState::Stopping)
        help(m_engine->m_drainToken.fire());
}

void Transaction::apply(Tell::HealthChanged &news)
{
    notify(news);
    if (auto parent = m_engine->m_parent.lock())
        later([parent = std::move(parent)] { parent->refreshHealth(); });
}

void Transaction::apply(Tell::Refreshed &news)
{
    auto &refreshes = m_engine->m_refreshes;
    for (; !refreshes.empty() && refreshes.front().first <= news.upTo; refreshes.pop_front())
        fulfil(std::move(refreshes.front().second));
}

void Transaction::apply(Tell::Stopped &news)
{
    Engine &engine = *m_engine;
    m_reachedStopped = true;
    if (auto parent = engine.m_parent.lock())
        later([parent = std::move(parent)] { parent->childrenStopped(); });
    for (Engine::Promise<Outcome> &promise : std::exchange(engine.m_donePromises, {})) {
        engine.m_doneFutures.emplace_back(promise->future());
        fulfil(std::move(promise), news.outcome);
    }
    ringAlarms(Never);
    expireCalls(Never);
    for (Engine::Check &check : engine.m_checks) {
        const auto isAbandoned = [&](const UnfinishedService &entry) {
            return entry.abandoned && check.definition && entry.service == check.definition->name;
        };
        if (std::ranges::any_of(news.outcome.unfinished, isAbandoned))
            check.abandoned = std::make_shared<Lingering>(check.definition->name);
    }
    for (auto &[id, slot] : engine.m_slots) {
        if (slot.thread && !slot.abandoned) {
            slot.abandoned =
                std::make_unique<Lingering>(engine.m_path + (*this)->service(id).spec().name,
                                            (*this)->now().real + DefaultStopTimeout);
        }
    }
    engine.m_log.close(engine.m_machine.abandonAt());
    notify(std::move(news));
    for (const Job &waker : engine.m_stopWakers)
        later(waker);

    if (engine.m_supervision)
        engine.m_supervision->releaseSignals();
    help(
        [engine = m_engine, thread = std::move(engine.m_supervision),
         callback = std::move(engine.m_onParentToken)]() mutable {
            thread.reset();
            callback.reset();
        },
        HelperPool::Kind::Chore);
    if (engine.m_orphaned)
        help([engine = m_engine] { engine->dispose(); });
}

} // namespace Steward::Private
