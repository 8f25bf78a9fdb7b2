#include "runtime/engine/checktable.h"

#include "platform/stopwakeups.h"
#include "runtime/run/callbackscope.h"
#include "runtime/threads/loopthread.h"
#include "values/threadcheck.h"

namespace Steward::Private {

void CheckTable::add(std::shared_ptr<const HealthCheck> definition)
{
    m_records.push_back({std::move(definition)});
}

void CheckTable::release(Disposal::Objects &released)
{
    for (Record &record : m_records)
        released.push_back(std::move(record.definition));
}

void CheckTable::call(CheckId id, AfterUnlock &afterUnlock)
{
    Record &record = m_records.at(id);
    Q_ASSERT(!record.call.stop_possible());
    record.call = std::stop_source();
    const std::stop_token token = record.call.get_token();
    const auto call = [this, keep = m_host.shared_from_this(), id, definition = record.definition,
                       token](bool hasThread) { callOnHelper(id, *definition, token, hasThread); };
    afterUnlock.help({call, [token] { return token.stop_requested(); }});
}

void CheckTable::cancel(CheckId id, AfterUnlock &afterUnlock)
{
    afterUnlock.help([call = m_records.at(id).call] { Platform::requestStop(call); });
}

void CheckTable::noteChange(CheckId id, const HealthEntry &entry, Instant now)
{
    if (!entry.pending)
        m_host.log().noteHealth(entry.name, {entry.health, entry.message}, m_records.at(id).log,
                                now);
}

std::pair<QString, Platform::ThreadId> CheckTable::watchedThread(CheckId id) const
{
    const HealthCheck *check = m_records.at(id).definition.get();
    const ThreadCheck *asker = check ? check->check.target<ThreadCheck>() : nullptr;
    return asker ? std::pair(check->name, asker->thread()) : std::pair(QString(), 0ULL);
}

void CheckTable::abandonCalls()
{
    for (Record &record : m_records) {
        if (record.call.stop_possible())
            record.outstanding = std::make_unique<OutstandingWork>(record.definition->name);
    }
}

void CheckTable::callOnHelper(CheckId id, const HealthCheck &check, const std::stop_token &token,
                              bool hasThread)
{
    CheckResult result;
    Error thrown;
    if (!hasThread) {
        result = LoopThread::refusedBySystem();
    } else if (m_host.state() != GroupState::Stopped) {
        const CallbackScope scope(m_host);
        thrown = callCatching({u"check of"}, check.name, [&] {
            result = check.check(token);
            return Error();
        });
    }

    Transaction transaction(m_host);
    Record &record = m_records.at(id);
    record.call = std::stop_source(std::nostopstate);
    record.outstanding.reset();
    if (thrown) {
        record.log.markUnhealthy();
        record.log.oweRecovery();
        m_host.log().note(Tell::Warning{0, check.name, QStringLiteral("is unhealthy"), thrown},
                          record.log, transaction->now().real);
    }
    transaction->checkAnswered(id, thrown ? CheckResult(thrown) : result);
}

} // namespace Steward::Private
