#include "runtime/engine/checktable.h"

#include "platform/stopwakeups.h"
#include "runtime/engine/transaction.h"
#include "runtime/run/callbackscope.h"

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

void CheckTable::call(CheckId id, const std::shared_ptr<Engine> &engine, AfterUnlock &afterUnlock)
{
    Record &record = m_records.at(id);
    Q_ASSERT(!record.call.stop_possible());
    record.call = std::stop_source();
    const std::stop_token token = record.call.get_token();
    const auto call = [engine, id, definition = record.definition, token](bool hasThread) {
        callOnHelper(*engine, id, *definition, token, hasThread);
    };
    afterUnlock.help({call, [token] { return token.stop_requested(); }});
}

void CheckTable::cancel(CheckId id, AfterUnlock &afterUnlock)
{
    afterUnlock.help([call = m_records.at(id).call] { Platform::requestStop(call); });
}

void CheckTable::abandonCalls()
{
    for (Record &record : m_records) {
        if (record.call.stop_possible())
            record.outstanding = std::make_unique<OutstandingWork>(record.definition->name);
    }
}

void CheckTable::callOnHelper(Engine &engine, CheckId id, const HealthCheck &check,
                              const std::stop_token &token, bool hasThread)
{
    CheckResult result;
    Error thrown;
    if (!hasThread) {
        result = LoopThread::refusedBySystem();
    } else if (engine.state() != GroupState::Stopped) {
        const CallbackScope scope(engine);
        thrown = callCatching(u"check", check.name, [&] {
            result = check.check(token);
            return Error();
        });
    }

    Transaction transaction(engine);
    Record &record = transaction.state().checks.m_records.at(id);
    record.call = std::stop_source(std::nostopstate);
    record.outstanding.reset();
    if (thrown) {
        engine.log().note(Tell::Warning{0, check.name, QStringLiteral("is unhealthy"), thrown},
                          record.log, transaction->now().real);
    }
    transaction->checkAnswered(id, thrown ? CheckResult(thrown) : result);
}

} // namespace Steward::Private
