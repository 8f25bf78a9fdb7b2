// What a run does for its Context.

#include "runtime/run/run_p.h"
#include "runtime/threads/realtime.h"

namespace Steward::Private {

using CancelReason = Context::CancelReason;

QObject *Run::scope()
{
    if (!isOnThread())
        return nullptr;
    if (!m_scope)
        m_scope = new QObject;
    return m_scope;
}

// Whoever sees the run cancelled must also see its token raised.
CancelReason Run::cancelReason()
{
    const CancelReason reason = m_reason;
    if (reason != CancelReason::NotCancelled && m_tokenLags) {
        stopToken();
        m_tokenLags = false;
    }
    return reason;
}

bool Run::isRunning() const
{
    return m_admitted && m_reason == CancelReason::NotCancelled;
}

std::stop_token Run::stopToken()
{
    return m_stopToken.get(std::unique_lock(m_engine->m_mutex));
}

std::stop_token Run::drainToken()
{
    return m_drainToken.get(std::unique_lock(m_engine->m_mutex));
}

Instant Run::deadline(Instant (ServiceMachine::*which)() const) const
{
    const Transaction transaction(*m_engine);
    return m_service ? transaction->clock().toReal((transaction->service(m_id.service).*which)())
                     : realNow();
}

bool Run::sleep(Duration duration)
{
    {
        std::unique_lock lock(m_engine->m_mutex);
        const auto isCancelled = [this] { return m_reason != CancelReason::NotCancelled; };
        const Stepping *stepping = m_engine->m_stepping.get();
        if (stepping && stepping->time().mover != std::this_thread::get_id()) {
            const SteppedTime &time = stepping->time();
            const Instant until = after(time.now(), duration);
            const auto isOver = [&] { return isCancelled() || time.now() >= until; };
            block(lock, isOver, until);
        } else {
            m_sleepers.wait_until(lock, after(realNow(), duration), isCancelled);
        }
    }
    return cancelReason() == CancelReason::NotCancelled;
}

Error Run::waitFor(const QString &name)
{
    Engine &engine = *m_engine;
    std::optional<Error> result;
    report(&ServiceMachine::setWaiting, true);
    {
        std::unique_lock lock(engine.m_mutex);
        const auto isOver = [&] {
            result = engine.m_machine.dependency(m_id, name);
            return result.has_value();
        };
        block(lock, isOver, Never);
    }
    report(&ServiceMachine::setWaiting, false);
    cancelReason();
    return result->kind() == Error::Kind::InvalidState ? logRefusal(*result) : *result;
}

// Waits in such a way that a manual clock knows of it.
void Run::block(std::unique_lock<std::mutex> &lock, std::function<bool()> isOver, Instant until)
{
    if (!m_engine->m_stepping) {
        m_engine->awaitChange(lock, isOver);
        return;
    }
    const Mailbox *blocked = isOnThread() ? m_mailbox.get() : nullptr;
    const Run *helped = blocked ? nullptr : CallbackScope::innermostRun();
    m_engine->m_stepping->block(lock, {blocked, helped, std::move(isOver), until});
    m_resumedAt = realNow();
}

void Run::complete()
{
    report(&ServiceMachine::completed);
}

void Run::fail(const Error &error)
{
    std::unique_lock lock(m_engine->m_mutex);
    const std::shared_ptr<const Service> service = m_service;
    lock.unlock();
    const Report verdict = service ? judge(*service, error) : Report{error};

    Transaction transaction(*m_engine);
    if (m_service)
        transaction->deliver(m_id, &ServiceMachine::failed, verdict);
    else if (verdict.error.is(Error::Kind::Exception))
        warn(transaction, QStringLiteral("threw after its run"), verdict.error);
}

void Run::warn(const QString &what, const Error &error)
{
    Transaction transaction(*m_engine);
    warn(transaction, what, error);
}

void Run::warn(Transaction &transaction, const QString &what, const Error &error)
{
    LogShare &share =
        m_service ? m_engine->m_slots.at(m_id.service).warningShare : m_engine->m_endedRunsLogShare;
    m_engine->m_log.note(Tell::Warning{m_id.service, m_name, what, error}, share,
                         transaction->now().real);
}

void Run::callGuarded(QStringView callback, const Job &function)
{
    const Error thrown = call(callback, [&] {
        function();
        return Error();
    });
    if (thrown)
        fail(thrown);
}

bool Run::post(Job function)
{
    Job job = [self = shared_from_this(), function = std::move(function)]() mutable {
        self->inTurn([self, function = std::move(function)] {
            if (!self->m_abandoned)
                self->callGuarded(u"a posted function", function);
        });
    };
    {
        // Under the lock, so that the job is either ahead of `stop` or refused.
        const std::lock_guard lock(m_engine->m_mutex);
        if (!isRunning() || m_service->run)
            return false;
        m_mailbox->push(std::move(job));
        if (m_engine->m_stepping)
            m_engine->m_stepping->noteActivity();
    }
    m_mailbox->wake();
    return true;
}

Context::Alarm Run::setAlarm(Instant at, Job ring)
{
    // As with a std::stop_callback, cancelling waits for a call that is under way elsewhere.
    struct Bell
    {
        std::recursive_mutex mutex;
        bool cancelled = false; // mutex
    };
    const auto bell = std::make_shared<Bell>();
    Job job = [self = shared_from_this(), bell, ring = std::move(ring)] {
        const std::lock_guard lock(bell->mutex);
        if (!bell->cancelled)
            self->callGuarded(u"an alarm", ring);
    };

    Engine::AlarmKey key;
    {
        const Transaction transaction(*m_engine);
        if (!m_service || m_abandoned)
            return nullptr;
        key = {at, ++m_engine->m_alarmCount};
        m_engine->m_alarms.emplace(key, std::move(job));
    }
    return {bell.get(), [engine = m_engine, key, bell](const void *) {
                engine->cancelAlarm(key);
                const std::lock_guard lock(bell->mutex);
                bell->cancelled = true;
            }};
}

void Run::refreshHealth()
{
    report(&ServiceMachine::pollExtra);
}

} // namespace Steward::Private
