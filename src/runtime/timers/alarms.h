#pragma once

#include "runtime/threads/afterunlock.h"

#include <map>

namespace Steward::Private {

// Jobs that go to a helper thread at given moments of real time.
class Alarms
{
public:
    using Key = std::pair<Instant, quint64>;

    Key set(Instant at, Closure job);
    // Hands the job back if it has not rung, because its captures are users' objects.
    [[nodiscard]] Closure cancel(const Key &key);
    void ring(Instant upTo, AfterUnlock &afterUnlock);
    Instant next() const { return m_jobs.empty() ? Never : m_jobs.begin()->first.first; }

private:
    std::map<Key, Closure> m_jobs;
    quint64 m_count = 0;
};

} // namespace Steward::Private
