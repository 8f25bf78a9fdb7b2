// How an engine accepts calls for its services, and gives up on them.

#include "runtime/callback.h"
#include "runtime/inbox.h"
#include "runtime/run.h"
#include "runtime/transaction.h"

#include <Steward/handle.h>
#include <Steward/servicekind.h>

using namespace Qt::StringLiterals;

namespace Steward::Private {

using Kind = Error::Kind;
using Prospect = ServiceMachine::Prospect;

Error Engine::submit(ServiceId id, const std::shared_ptr<Detail::Request> &request,
                     Duration timeout, bool mayWait)
{
    Transaction transaction(*this);
    const auto slot = m_slots.find(id);
    if (slot == m_slots.end())
        return {Kind::Unavailable, u"no Worker is running: its service was detached"_s};

    const ServiceMachine &service = transaction->service(id);
    const auto refusal = [&](const QString &text) {
        return Error(Kind::Unavailable, text.arg(service.spec().name));
    };
    const Prospect prospect = service.prospect();
    if (prospect == Prospect::None || (prospect == Prospect::Coming && !mayWait))
        return refusal(u"no Worker of '%1' is running, or on its way"_s);
    // The caller's wait could hold up the very restart that it waits for.
    const Run *caller = CallbackScope::innermostRun();
    if (prospect == Prospect::Coming && caller && caller->isCancelled())
        return refusal(u"no Worker of '%1' is running, and the caller is ending"_s);
    if (m_calls.waitingFor(id) >= MaxWaitingCalls) {
        return refusal(u"'%1' has reached the limit of "_s + QString::number(MaxWaitingCalls)
                       + u" waiting calls (MaxWaitingCalls)"_s);
    }

    const Instant now = transaction->now().awake;
    m_calls.add({id, request, now}, after(now, timeout));
    transaction->setWaitingCalls(id, m_calls.waitingFor(id));
    if (prospect == Prospect::Running)
        slot->second.run->offerCalls(transaction);
    return {};
}

void Transaction::expireCalls(Instant upTo)
{
    Machine &machine = m_engine->m_machine;
    const bool isAbandoned = upTo == Never;
    for (CallTable::Call &call : m_engine->m_calls.expire(upTo)) {
        const QString &name = machine.service(call.service).spec().name;
        if (call.began) {
            giveUp(std::move(call.request),
                   {isAbandoned ? Kind::Cancelled : Kind::Timeout,
                    u"the call to '%1' began but %2; its result is unknown"_s.arg(
                        name, isAbandoned ? u"was abandoned"_s : u"ran out of time"_s)});
            continue;
        }
        machine.callExpired(call.service);
        machine.setWaitingCalls(call.service, m_engine->m_calls.waitingFor(call.service));
        giveUp(std::move(call.request),
               {Kind::Unavailable, u"the call to '%1' expired while it waited"_s.arg(name)},
               m_engine->m_slots.at(call.service).service->kind->inbox);
    }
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
