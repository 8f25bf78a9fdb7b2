#include "runtime/engine/effects.h"

#include "runtime/run/rundriver.h"
#include "runtime/work/callroute.h"
#include "values/servicekind_p.h"

namespace Steward::Private {

Effects::Effects(Engine &engine, Transaction &transaction)
    : m_transaction(transaction),
      m_engine(engine),
      m_machine(*transaction),
      m_services(engine.m_services),
      m_afterUnlock(transaction.afterUnlock())
{
}

void Effects::operator()(const Do::Install &effect) const
{
    const ServiceRecord &record = m_services.install(effect.service, effect.name);
    if (record.work)
        record.work->join(m_transaction, effect.service);

    const ServiceKindPrivate *builtIn = ServiceKindPrivate::of(record.definition.get());
    if (const std::shared_ptr<Nesting> children = builtIn ? builtIn->children.lock() : nullptr) {
        m_afterUnlock.later([children, holder = m_engine.m_nesting.shared(), id = effect.service] {
            children->setHolder(holder, id);
        });
    }
}

void Effects::operator()(const Do::Discard &effect) const
{
    ServiceRecord record = m_services.discard(effect.name);
    close(record);
    m_engine.m_readyWaiters.serviceChanged(m_transaction, effect.name);
}

void Effects::operator()(const Do::Launch &effect) const
{
    m_engine.m_launcher.launch(m_transaction, effect.run);
}

void Effects::operator()(const Do::Admit &effect) const
{
    driverOf(effect.run).run().admit();
    m_services[effect.run.service].resumedAt = now();
}

// For Drain and Cancel the driver may be gone: the launch may have failed earlier in this
// transaction.
void Effects::operator()(const Do::Drain &effect) const
{
    if (RunDriver *driver = m_services.driverOf(effect.run))
        m_engine.m_drainTokens.fire(driver->run().cancellation().drainToken(), m_afterUnlock);
    if (const ChildLink *link = m_engine.m_nesting.linkOf(effect.run))
        link->drain(m_afterUnlock);
}

void Effects::operator()(const Do::Leave &effect) const
{
    driverOf(effect.run).run().leave();
}

void Effects::operator()(const Do::Cancel &effect) const
{
    if (RunDriver *driver = m_services.driverOf(effect.run))
        driver->cancel(effect.reason, m_afterUnlock);
    m_engine.m_waiters.wakeOwnedBy(effect.run.service);
}

void Effects::operator()(const Do::Stop &effect) const
{
    const AwakeClock &clock = m_machine.clock();
    if (ChildLink *link = m_engine.m_nesting.linkOf(effect.run))
        link->setAbandonAt(clock.toAwake(effect.abandonAt));
    const RunDriver::StopOrder order{.deadline = clock.toAwake(effect.stopBy),
                                     .awaitsDrainTokens = !m_engine.m_drainTokens.areAllRaised(),
                                     .isInShutdown = m_machine.isShuttingDown()};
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

void Effects::operator()(const Do::SteerWork &effect) const
{
    const ServiceRecord &record = m_services[effect.service];
    record.work->follow(m_transaction, effect.order,
                        record.driver ? record.driver->run().shared_from_this() : nullptr);
}

void Effects::operator()(const Do::DropWork &effect) const
{
    m_services[effect.service].work->dropWaiting(m_transaction);
}

void Effects::operator()(const Do::EndThread &effect) const
{
    m_engine.m_launcher.endThread(m_transaction, effect.service);
}

void Effects::operator()(const Do::Abandon &effect) const
{
    if (m_machine.service(effect.service).isLive())
        markOutstanding(effect.service, {});
    if (const std::shared_ptr<RunDriver> &driver = m_services[effect.service].driver) {
        driver->abandon(m_afterUnlock);
        if (const ChildLink *link = m_engine.m_nesting.linkOf(driver->id()))
            link->abandon(now(), m_afterUnlock);
    }
}

void Effects::operator()(const Do::RunCheck &effect) const
{
    m_engine.m_checks.call(effect.check, m_afterUnlock);
}

void Effects::operator()(const Do::CancelCheck &effect) const
{
    m_engine.m_checks.cancel(effect.check, m_afterUnlock);
}

void Effects::operator()(Tell::Added &news) const
{
    publish(*news.info, FeedSubscribers::Reach::All);
    notify(std::move(news));
}

void Effects::operator()(Tell::Changed &news) const
{
    m_engine.log().note(news);
    if (!news.isProgress) {
        publish(*news.info, FeedSubscribers::Reach::All);
        m_engine.m_readyWaiters.serviceChanged(m_transaction, news.info->name);
        ServiceRecord &record = m_services[news.info->serial];
        logHealth(*news.info, record);
        const ServiceKindPrivate *builtIn = ServiceKindPrivate::of(record.definition.get());
        if (builtIn && builtIn->changed)
            m_afterUnlock.later(builtIn->changed);
    }
    notify(std::move(news));
}

void Effects::operator()(Tell::Failed &news) const
{
    ServiceRecord &record = m_services[news.service];
    if (m_engine.log().note(news, record.failureLog, now()))
        record.healthLog.oweRecovery();
    publish(news.event, FeedSubscribers::Reach::All);
    notify(std::move(news));
}

void Effects::operator()(const Tell::Trouble &news) const
{
    const bool mayRepeat = !m_machine.isShuttingDown();
    m_engine.log().note(news, mayRepeat ? &m_services[news.service].failureLog : nullptr, now());
}

void Effects::operator()(const Tell::Warning &news) const
{
    m_engine.log().note(news, m_services[news.service].warningLog, now());
}

void Effects::operator()(const Tell::Hung &news) const
{
    const RunDriver *driver = m_services.driverOf(news.run);
    if (!driver || !driver->mailbox())
        return;
    const ThreadWatch &watch = driver->mailbox()->watch();
    const Occupation occupation = watch.occupation();
    const QString &name = driver->run().name();
    const ServiceMachine &service = m_machine.service(news.run.service);
    if (!service.seemsHung() && occupation.what.isEmpty())
        return; // its start or stop may only be waiting for a future
    // While it is Running, its health says all this.
    if (service.info().state != ServiceState::Running) {
        (*this)(Tell::Warning{news.run.service, name, QStringLiteral("is stuck"),
                              Error(occupation.description())});
    }
    trace({name, occupation.description()}, watch.subject());
}

void Effects::operator()(const Tell::CheckHung &news) const
{
    const auto [name, thread] = m_engine.m_checks.watchedThread(news.check);
    trace({name, QStringLiteral("its event loop does not answer")}, {thread});
}

void Effects::operator()(const Tell::AvailabilityChanged &news) const
{
    m_engine.m_waiters.wakeAwaiting(news.service);
}

void Effects::operator()(const Tell::Detached &news) const
{
    m_engine.m_promises.ended({news.service, Promises::End::Detach}, news.result, m_afterUnlock);
}

void Effects::operator()(const Tell::SwitchedOff &news) const
{
    m_engine.m_promises.ended({news.service, Promises::End::SwitchOff}, news.result, m_afterUnlock);
}

void Effects::operator()(Tell::Removed &news) const
{
    close(m_services[news.service]);
    m_services.remove(news.service);
    m_engine.m_readyWaiters.serviceChanged(m_transaction, news.name);
    publish(News::Removal{news.name}, FeedSubscribers::Reach::All);
    notify(std::move(news));
}

void Effects::operator()(const Tell::StateChanged &news) const
{
    m_engine.log().note(news, m_machine.trigger());
    publish(ServiceGroup::State(news.state), FeedSubscribers::Reach::Own);
    notify(news);
    if (news.state == GroupState::Stopping) {
        m_engine.reports().beginShutdown();
        m_engine.m_nesting.reportLeftBehind(m_transaction);
        m_engine.m_readyWaiters.cancelAll(m_afterUnlock);
        m_afterUnlock.help(m_engine.drainToken().fire());
        m_engine.m_waiters.wakeAll();
    }
}

void Effects::operator()(const Tell::CheckChanged &news) const
{
    if (!m_machine.isShuttingDown())
        m_engine.m_checks.noteChange(news.check, news.entry, now());
    publish(news.entry, FeedSubscribers::Reach::Own);
}

void Effects::operator()(const Tell::HealthChanged &news) const
{
    if (!m_machine.isSupervisor())
        publish(News::Reports{}, FeedSubscribers::Reach::Own);
    notify(news);
    m_engine.m_readyWaiters.groupChanged(m_transaction);
    m_engine.m_nesting.tellParentOfHealth(m_transaction);
}

void Effects::operator()(const Tell::HealthAtStop &news) const
{
    publish(News::Reports{news.status, news.liveness, news.readiness}, FeedSubscribers::Reach::Own);
}

void Effects::operator()(const Tell::Refreshed &news) const
{
    m_engine.m_promises.refreshed(news.upTo, m_afterUnlock);
}

void Effects::operator()(Tell::Stopped &news) const
{
    if (m_engine.m_news.subscribers()->isListening(FeedSubscribers::Reach::Ancestors))
        m_engine.m_news.leave(m_transaction, m_machine.services());
    publish(news.outcome, FeedSubscribers::Reach::Own);
    m_engine.m_nesting.tellParentOfStop(m_transaction);
    m_engine.m_doneFutures.finish(news.outcome, m_afterUnlock);
    m_engine.m_launcher.tick(m_transaction);
    m_engine.m_alarms.ring(Never, m_afterUnlock);
    m_engine.m_checks.abandonCalls();
    // Threads that were kept until the last turn may still be ending.
    for (auto &[id, record] : m_services) {
        close(record);
        if (!record.outstanding && m_engine.m_launcher.hasThread(id))
            markOutstanding(id, now() + DefaultStopTimeout);
    }
    m_engine.log().close(m_machine.abandonAt());
    notify(std::move(news));
    for (const Closure &job : m_engine.m_whenStopped)
        m_afterUnlock.later(job);
    // The thread's last jobs use the engine.
    m_afterUnlock.help([engine = m_engine.shared(), end = m_engine.m_ticker.stop()] { end(); },
                       HelperPool::Kind::Chore);
}

RunDriver &Effects::driverOf(RunId run) const
{
    RunDriver *driver = m_services.driverOf(run);
    Q_ASSERT(driver);
    return *driver;
}

// In any other state, a failure or a stop has its own line.
void Effects::logHealth(const ServiceInfo &info, ServiceRecord &record) const
{
    if (info.state != ServiceState::Running)
        record.healthLog.markUnhealthy(false);
    else if (info.ready || info.health == Health::Unhealthy)
        m_engine.log().noteHealth(info.name, {info.health, info.healthMessage}, record.healthLog,
                                  now());
}

void Effects::trace(News::Hang hang, ThreadWatch::Subject subject) const
{
    m_engine.m_hangTracer.trace(m_transaction, std::move(hang), std::move(subject),
                                [engine = &m_engine] { return engine->stackTracer(); });
}

// The service will have no more runs.
void Effects::close(ServiceRecord &record) const
{
    if (record.work)
        record.work->close(m_transaction);
    const ServiceKindPrivate *builtIn = ServiceKindPrivate::of(record.definition.get());
    if (builtIn && builtIn->route && m_machine.state() != GroupState::Stopped)
        builtIn->route->unlink(record.work.get());
    if (record.leave)
        m_afterUnlock.later(*record.leave);
}

void Effects::markOutstanding(ServiceId id, Instant expectedBy) const
{
    const QString name = m_engine.m_nesting.parent().path + m_machine.service(id).spec().name;
    m_services[id].outstanding = std::make_unique<OutstandingWork>(name, expectedBy);
}

} // namespace Steward::Private
