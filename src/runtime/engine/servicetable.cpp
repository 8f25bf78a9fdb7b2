#include "runtime/engine/servicetable.h"

#include "runtime/run/rundriver.h"

namespace Steward::Private {

void ServiceTable::add(ServiceId id, ServiceRecord record)
{
    Q_ASSERT(!contains(id));
    m_records.emplace(id, std::move(record));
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

LogShare &ServiceTable::warningLogOf(RunId run)
{
    return driverOf(run) ? (*this)[run.service].warningLog : m_endedRunsLog;
}

} // namespace Steward::Private
