#include "runtime/timers/alarms.h"

namespace Steward::Private {

Alarms::Key Alarms::set(Instant at, Closure job)
{
    return m_jobs.emplace(Key(at, ++m_count), std::move(job)).first->first;
}

Closure Alarms::cancel(const Key &key)
{
    auto entry = m_jobs.extract(key);
    return entry ? std::move(entry.mapped()) : nullptr;
}

void Alarms::ring(Instant upTo, AfterUnlock &afterUnlock)
{
    while (!m_jobs.empty() && next() <= upTo)
        afterUnlock.help(std::move(m_jobs.extract(m_jobs.begin()).mapped()));
}

} // namespace Steward::Private
