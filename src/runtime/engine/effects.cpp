#include "runtime/engine/effects.h"

#include "runtime/engine/callroute.h"
#include "runtime/engine/calls.h"
#include "runtime/engine/launching.h"
#include "runtime/engine/newsdesk.h"
#include "runtime/run/rundriver.h"

#include <Steward/servicekind.h>

namespace Steward::Private {

Effects::Effects(Transaction &transaction)
    : m_transaction(transaction),
      m_engine(*transaction.engine()),
      m_state(transaction.state()),
      m_afterUnlock(transaction.afterUnlock())
{
}

void Effects::operator()(const Do::Launch &effect) const
{
    launchRun(m_transaction, effect.run);
}

void Effects::operator()(const Do::Admit &effect) const
{
    driverOf(effect.run).run().admit();
    m_state.services[effect.run.service].resumedAt = now();
}

// For Drain and Cancel the driver may be gone: the launch may have failed earlier in this
// transaction.
void Effects::operator()(const Do::Drain &effect) const
{
    if (RunDriver *driver = m_state.services.driverOf(effect.run))
        m_state.drainTokens.fire(driver->run().cancellation().drainToken(), m_afterUnlock);
    if (const ChildLink *link = m_state.nesting.linkOf(effect.run))
        link->drain(m_afterUnlock);
}

void Effects::operator()(const Do::Leave &effect) const
{
    driverOf(effect.run).run().leave();
}

void Effects::operator()(const Do::Cancel &effect) const
{
    if (RunDriver *driver = m_state.services.driverOf(effect.run))
        driver->cancel(effect.reason, m_afterUnlock);
    m_state.waiters.wakeOwnedBy(effect.run.service);
    releaseEndingCallersSoon(m_transaction, effect.run.service);
}

void Effects::operator()(const Do::Stop &effect) const
{
    const AwakeClock &clock = m_state.machine.clock();
    if (ChildLink *link = m_state.nesting.linkOf(effect.run))
        link->setAbandonAt(clock.toAwake(effect.abandonAt));
    const RunDriver::StopOrder order{.deadline = clock.toAwake(effect.stopBy),
                                     .awaitsDrainTokens = !m_state.drainTokens.areAllRaised(),
                                     .isInShutdown = m_state.machine.isShuttingDown()};
    driverOf(effect.run).stop(order, m_afterUnlock);
}

void Effects::operator()(const Do::CleanUp &effect) const
{
    driverOf(effect.run).cleanUp(m_afterUnlock);
}

void Effects::operator()(const Do::Poll &effect) const
{
    driverOf(effect.run).poll(effect.probe, m_afterUnlock);
}

void Effects::operator()(const Do::DropCalls &effect) const
{
    dropCalls(m_transaction, effect.service);
}

void Effects::operator()(const Do::EndThread &effect) const
{
    endThread(m_transaction, effect.service);
}

void Effects::operator()(const Do::Abandon &effect) const
{
    if (m_state.machine.service(effect.service).isLive())
        markOutstanding(effect.service, {});
    if (const std::shared_ptr<RunDriver> &driver = m_state.services[effect.service].driver) {
        driver->abandon(m_afterUnlock);
        if (const ChildLink *link = m_state.nesting.linkOf(driver->id()))
            link->abandon(now(), m_afterUnlock);
    }
}

void Effects::operator()(const Do::RunCheck &effect) const
{
    m_state.checks.call(effect.check, m_transaction.engine(), m_afterUnlock);
}

void Effects::operator()(const Do::CancelCheck &effect) const
{
    m_state.checks.cancel(effect.check, m_afterUnlock);
}

void Effects::operator()(Tell::Added &news) const
{
    publish(news.info, FeedSubscribers::Reach::All);
    notify(std::move(news));
}

void Effects::operator()(Tell::Changed &news) const
{
    m_engine.log().note(news);
    if (!news.isProgress)
        publish(news.info, FeedSubscribers::Reach::All);
    notify(std::move(news));
}

void Effects::operator()(Tell::Failed &news) const
{
    m_engine.log().note(news, m_state.services[news.service].failureLog, now());
    publish(news.event, FeedSubscribers::Reach::All);
    notify(std::move(news));
}

void Effects::operator()(const Tell::Trouble &news) const
{
    const bool mayRepeat = !m_state.machine.isShuttingDown();
    m_engine.log().note(news, mayRepeat ? &m_state.services[news.service].failureLog : nullptr,
                        now());
}

void Effects::operator()(const Tell::Warning &news) const
{
    m_engine.log().note(news, m_state.services[news.service].warningLog, now());
}

void Effects::operator()(const Tell::AvailabilityChanged &news) const
{
    m_state.waiters.wakeAwaiting(news.service);
}

void Effects::operator()(const Tell::Detached &news) const
{
    m_state.promises.ended({news.service, Promises::End::Detach}, news.result, m_afterUnlock);
}

void Effects::operator()(const Tell::SwitchedOff &news) const
{
    m_state.promises.ended({news.service, Promises::End::SwitchOff}, news.result, m_afterUnlock);
}

void Effects::operator()(Tell::Removed &news) const
{
    const std::shared_ptr<const Service> &definition = m_state.services[news.service].definition;
    if (definition && definition->kind && definition->kind->route)
        definition->kind->route->unlink(&m_engine, news.service);
    m_state.calls.forget(news.service);
    m_state.services.remove(news.service);
    publish(News::Removal{news.name}, FeedSubscribers::Reach::All);
    notify(std::move(news));
}

void Effects::operator()(const Tell::StateChanged &news) const
{
    m_engine.log().note(news, m_state.machine.trigger());
    publish(ServiceGroup::State(news.state), FeedSubscribers::Reach::Own);
    notify(news);
    if (news.state == GroupState::Stopping) {
        m_engine.reports().beginShutdown();
        m_afterUnlock.help(m_engine.drainToken().fire());
        m_state.waiters.wakeAll();
    }
}

void Effects::operator()(const Tell::CheckChanged &news) const
{
    publish(news.entry, FeedSubscribers::Reach::Own);
}

void Effects::operator()(const Tell::HealthChanged &news) const
{
    if (!m_state.machine.isSupervisor())
        publish(News::Reports{}, FeedSubscribers::Reach::Own);
    notify(news);
    const Nesting::Parent &parent = m_state.nesting.parent();
    if (std::shared_ptr<Engine> engine = parent.engine.lock()) {
        m_afterUnlock.later([engine = std::move(engine), run = parent.run] {
            Transaction(*engine)->deliver(run, &ServiceMachine::pollExtra);
        });
    }
}

void Effects::operator()(const Tell::Refreshed &news) const
{
    m_state.promises.refreshed(news.upTo, m_afterUnlock);
}

void Effects::operator()(Tell::Stopped &news) const
{
    leaveParentsFeeds(m_transaction);
    publish(news.outcome, FeedSubscribers::Reach::Own);
    const Nesting::Parent &parent = m_state.nesting.parent();
    if (std::shared_ptr<Engine> engine = parent.engine.lock())
        m_afterUnlock.later(
            [engine = std::move(engine), run = parent.run] { childrenStopped(*engine, run); });
    m_state.doneFutures.finish(news.outcome, m_afterUnlock);
    m_state.launchBurst.flush(m_afterUnlock);
    m_state.alarms.ring(Never, m_afterUnlock);
    expireCalls(m_transaction, Never);
    m_state.checks.abandonCalls();
    // Threads that were kept until the last turn may still be ending.
    for (const auto &[id, record] : m_state.services) {
        if (!record.outstanding && m_state.threads.ownedBy(id))
            markOutstanding(id, now() + DefaultStopTimeout);
    }
    m_engine.log().close(m_state.machine.abandonAt());
    notify(std::move(news));
    for (const Closure &job : m_state.whenStopped)
        m_afterUnlock.later(job);
    // The thread's last jobs use the engine.
    m_afterUnlock.help([engine = m_transaction.engine(), end = m_state.ticker.stop()] { end(); },
                       HelperPool::Kind::Chore);
}

RunDriver &Effects::driverOf(RunId run) const
{
    RunDriver *driver = m_state.services.driverOf(run);
    Q_ASSERT(driver);
    return *driver;
}

void Effects::notify(Notice notice) const
{
    if (SignalQueue &signalQueue = m_engine.signalQueue(); signalQueue.add(std::move(notice)))
        m_afterUnlock.later([&signalQueue] { signalQueue.wake(); });
}

void Effects::markOutstanding(ServiceId id, Instant expectedBy) const
{
    const QString name = m_state.nesting.parent().path + m_state.machine.service(id).spec().name;
    m_state.services[id].outstanding = std::make_unique<OutstandingWork>(name, expectedBy);
}

} // namespace Steward::Private
