// How an engine accepts calls for its services, and gives up on them.

#include "runtime/engine/inbox.h"
#include "runtime/engine/transaction.h"
#include "runtime/run/callback.h"
#include "runtime/run/run.h"

#include <Steward/handle.h>
#include <Steward/servicekind.h>

using namespace Qt::StringLiterals;

namespace Steward::Private {

using Kind = Error::Kind;
using Prospect = ServiceMachine::Prospect;

Error Engine::submit(ServiceId id, const std::shared_ptr<Detail::Request> &request,
                     Duration timeout, bool mayWait)
{
    const std::shared_ptr<Engine> host = startingHost();
    Transaction transaction(*this);
    const auto slot = m_slots.find(id);
    if (slot == m_slots.end())
        return {Kind::Unavailable, u"no Worker is running: its service was detached"_s};

    const ServiceMachine &service = transaction->service(id);
    const auto refusal = [&](const QString &text) {
        return Error(Kind::Unavailable, text.arg(service.spec().name));
    };
    const bool isBeforeStart = service.prospect() == Prospect::NotStarted;
    const Prospect prospect = !isBeforeStart ? service.prospect()
                              : host         ? Prospect::Coming
                                             : Prospect::None;
    if (prospect == Prospect::None || (prospect == Prospect::Coming && !mayWait))
        return refusal(u"no Worker of '%1' is running, or on its way"_s);
    // The caller's wait could hold up the very restart that it waits for.
    const Run *caller = CallbackScope::innermostRun();
    if (prospect == Prospect::Coming && caller && caller->isCancelled())
        return refusal(u"no Worker of '%1' is running, and the caller is ending"_s);
    if (m_calls.waitingFor(id) >= MaxWaitingCalls) {
        transaction->callsOverflowed(id);
        return refusal(u"'%1' has reached the limit of "_s + QString::number(MaxWaitingCalls)
                       + u" waiting calls (MaxWaitingCalls)"_s);
    }

    const Instant now = transaction->now().awake;
    m_calls.add({id, request, now}, after(now, timeout));
    transaction->setWaitingCalls(id, m_calls.waitingFor(id));
    if (prospect == Prospect::Running)
        slot->second.run->offerCalls(transaction);
    if (isBeforeStart) {
        transaction.later(
            [host, self = shared_from_this(), at = after(transaction->now().real, timeout)] {
                host->timeCallFor(self, at);
            });
    }
    return {};
}

std::shared_ptr<Engine> Engine::startingHost() const
{
    constexpr int DeepestNesting = 64; // Supervisors can be attached to each other
    std::unique_lock lock(m_mutex);
    if (m_machine.state() != GroupState::NeverStarted)
        return nullptr;
    auto next = m_host;
    lock.unlock();

    for (int depth = 0; depth < DeepestNesting; ++depth) {
        const std::shared_ptr<Engine> host = next.first.lock();
        if (!host)
            break;
        const std::lock_guard hostLock(host->m_mutex);
        if (!host->m_slots.contains(next.second))
            break;
        const Prospect prospect = host->m_machine.service(next.second).prospect();
        if (prospect != Prospect::NotStarted)
            return prospect == Prospect::None ? nullptr : host;
        next = host->m_host;
    }
    return nullptr;
}

// An engine has no timer until it has started, so its host keeps the time for its calls.
void Engine::timeCallFor(const std::shared_ptr<Engine> &guest, Instant timeout)
{
    Job ring = [weakHost = weak_from_this(), weakGuest = std::weak_ptr(guest)] {
        const std::shared_ptr<Engine> host = weakHost.lock();
        const bool isOver = !host || host->state() == GroupState::Stopped;
        if (const std::shared_ptr<Engine> guest = weakGuest.lock()) {
            Transaction transaction(*guest);
            if (transaction->state() == GroupState::NeverStarted)
                transaction.expireCalls(isOver ? Never : transaction->now().awake);
        }
    };
    Transaction transaction(*this);
    if (transaction->state() == GroupState::Stopped)
        transaction.help(std::move(ring));
    else
        m_alarms.emplace(AlarmKey(timeout, ++m_alarmCount), std::move(ring));
}

void Transaction::expireCalls(Instant upTo)
{
    Machine &machine = m_engine->m_machine;
    const bool isAbandoned = upTo == Never;
    std::vector<ServiceId> expired;
    for (CallTable::Call &call : m_engine->m_calls.expire(upTo)) {
        const QString name = machine.service(call.service).spec().name;
        if (call.began) {
            giveUp(std::move(call.request),
                   {isAbandoned ? Kind::Cancelled : Kind::Timeout,
                    u"the call to '%1' began but %2; its result is unknown"_s.arg(
                        name, isAbandoned ? u"was abandoned"_s : u"ran out of time"_s)});
            continue;
        }
        expired.push_back(call.service);
        machine.setWaitingCalls(call.service, m_engine->m_calls.waitingFor(call.service));
        giveUp(std::move(call.request),
               {Kind::Unavailable, u"the call to '%1' expired while it waited"_s.arg(name)},
               m_engine->m_slots.at(call.service).service->kind->inbox);
    }
    for (const ServiceId service : expired)
        machine.callExpired(service);
}

// The machine has logged these, with their number.
void Transaction::apply(const Do::DropCalls &effect)
{
    const Error why(Kind::Unavailable,
                    u"the service ended while the call waited, and will not run again"_s);
    for (CallTable::Call &call : m_engine->m_calls.dropWaiting(effect.service))
        giveUp(std::move(call.request), why);
}

// One job each, as finishing a call runs its continuation.
void Transaction::giveUp(std::shared_ptr<Detail::Request> request, const Error &why,
                         std::shared_ptr<Detail::Inbox> logger)
{
    ++m_engine->m_callsBeingAnswered;
    help([engine = m_engine, held = holdManualClock(), request = std::move(request), why,
          logger = std::move(logger)] {
        if (logger)
            logger->refuse(*request, why);
        else
            request->giveUp(why);
        --engine->m_callsBeingAnswered;
    });
}

void Run::offerCalls(Transaction &transaction)
{
    for (qsizetype jobs = m_engine->m_calls.offerToRun(m_id.service); jobs > 0; --jobs) {
        transaction.post(m_mailbox, [self = shared_from_this()] {
            self->inTurn([self] { self->beginNextCall(); });
        });
    }
}

} // namespace Steward::Private
