#pragma once

#include "runtime/threads/outbox.h"

#include <map>

namespace Steward::Private {

// Jobs that go to a helper thread at given moments of real time.
class Alarms
{
public:
    using Key = std::pair<Instant, quint64>;

    Key set(Instant at, Job job);
    // Hands the job back if it has not rung, because its captures are users' objects.
    [[nodiscard]] Job cancel(const Key &key);
    void ring(Instant upTo, Outbox &outbox);
    Instant next() const { return m_jobs.empty() ? Never : m_jobs.begin()->first.first; }

private:
    std::map<Key, Job> m_jobs;
    quint64 m_count = 0;
};

} // namespace Steward::Private
