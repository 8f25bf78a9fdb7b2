#pragma once

#include <QSet>

#include <chrono>
#include <mutex>

namespace Steward::Platform {

// Tells a process group that still runs from one of zombies. An orphan that has exited stays in its
// group until it is reaped, which in a container may be never. Safe on any thread.
class GroupCensus
{
public:
    using Clock = std::chrono::steady_clock;

    static GroupCensus &instance();

    // A member that is not a zombie, or 0 for none. It tries `likely` first, and gives that back
    // where /proc cannot tell.
    qint64 findLiveMember(qint64 group, Clock::time_point launched, qint64 likely);

private:
    qint64 search(qint64 wanted, qint64 likely);

    // A search reads all of /proc, so groups that end together share what one search saw.
    std::mutex m_mutex;
    Clock::time_point m_searched;
    QSet<qint64> m_zombieGroups;
};

} // namespace Steward::Platform
