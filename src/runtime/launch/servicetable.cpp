#include "runtime/launch/servicetable.h"

#include "runtime/run/rundriver.h"

namespace Steward::Private {

void ServiceTable::expect(ServiceRecord record)
{
    m_expected.push_back(std::move(record));
}

ServiceRecord &ServiceTable::install(ServiceId id, const QString &name)
{
    Q_ASSERT(!contains(id));
    return m_records.emplace(id, discard(name)).first->second;
}

ServiceRecord ServiceTable::discard(const QString &name)
{
    const auto expected = std::ranges::find_if(
        m_expected, [&](const ServiceRecord &record) { return record.definition->name == name; });
    Q_ASSERT(expected != m_expected.end());
    ServiceRecord record = std::move(*expected);
    m_expected.erase(expected);
    return record;
}

void ServiceTable::remove(ServiceId id)
{
    Q_ASSERT(!(*this)[id].driver);
    m_records.erase(id);
}

void ServiceTable::release(Disposal::Objects &released)
{
    for (auto &[id, record] : m_records) {
        released.push_back(std::move(record.definition));
        if (record.borrowed)
            released.push_back(std::move(record.borrowed));
    }
}

ServiceRecord &ServiceTable::operator[](ServiceId id)
{
    const auto entry = m_records.find(id);
    Q_ASSERT(entry != m_records.end());
    return entry->second;
}

RunDriver *ServiceTable::driverOf(RunId run) const
{
    const auto entry = m_records.find(run.service);
    RunDriver *driver = entry == m_records.end() ? nullptr : entry->second.driver.get();
    return driver && driver->id() == run ? driver : nullptr;
}

void ServiceTable::listEarliestTimer(RunId run, Instant due)
{
    if (driverOf(run))
        m_timers.move(run.service, (*this)[run.service].timerDue, due);
}

void ServiceTable::ringTimers(Transaction &transaction)
{
    std::vector<ServiceId> due;
    m_timers.appendUpTo(transaction->now().schedule, due);
    for (const ServiceId id : due) {
        ServiceRecord &record = (*this)[id];
        m_timers.move(id, record.timerDue, Never);
        const std::shared_ptr<Run> run = record.driver->run().shared_from_this();
        // A `run` callback keeps the service's own thread busy. It can have delays only.
        if (run->hasRunCallback()) {
            transaction.afterUnlock().answer([run] { run->serveTimers(); });
        } else {
            transaction.afterUnlock().post(record.driver->mailbox(), [run] {
                run->scope().inTurn([run] { run->serveTimers(); });
            });
        }
    }
}

LogShare &ServiceTable::warningLogOf(RunId run)
{
    return driverOf(run) ? (*this)[run.service].warningLog : m_endedRunsLog;
}

} // namespace Steward::Private
