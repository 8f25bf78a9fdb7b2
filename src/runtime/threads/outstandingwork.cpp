#include "runtime/threads/outstandingwork.h"

#include <algorithm>
#include <map>
#include <mutex>

namespace Steward::Private {

namespace {

struct Register
{
    std::mutex mutex;
    std::map<quint64, const OutstandingWork *> entries; // mutex
    quint64 count = 0; // mutex
};

// Never destroyed, as a stuck thread may return while the process exits.
Register &all()
{
    static auto *const instance = new Register;
    return *instance;
}

} // namespace

OutstandingWork::OutstandingWork(const QString &name, Instant expectedBy)
    : m_name(name),
      m_expectedBy(expectedBy)
{
    const std::lock_guard lock(all().mutex);
    m_number = ++all().count;
    all().entries.emplace(m_number, this);
}

OutstandingWork::~OutstandingWork()
{
    const std::lock_guard lock(all().mutex);
    all().entries.erase(m_number);
}

QStringList OutstandingWork::names()
{
    QStringList names;
    const std::lock_guard lock(all().mutex);
    for (const auto &[number, entry] : all().entries)
        names.append(entry->m_name);
    return names;
}

bool OutstandingWork::isAnyExpected(Instant now)
{
    const std::lock_guard lock(all().mutex);
    return std::ranges::any_of(all().entries, [now](const auto &entry) {
        return now < entry.second->m_expectedBy.load();
    });
}

} // namespace Steward::Private
