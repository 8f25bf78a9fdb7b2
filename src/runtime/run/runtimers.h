#pragma once

#include "machine/effect.h"
#include "machine/time.h"
#include "platform/recursivemutex.h"
#include "runtime/threads/mailbox.h"

#include <Steward/detail/sourcelocation.h>

#include <QHash>
#include <QPromise>

#include <map>
#include <variant>

namespace Steward::Private {

// What one run has asked of every(), delay() and until(), by the moment on the schedule at which
// each is due. The engine knows only the earliest moment. Safe on any thread.
class RunTimers
{
public:
    struct Repeat
    {
        Duration interval;
        Closure function;
        Detail::SourceLocation place;
        RepeatKey key = 0;
        bool spawnsTasks = false; // then a turn ends with its task
    };
    struct Delay
    {
        std::shared_ptr<QPromise<void>> promise;
        QDateTime until{}; // if it is valid, the timer is only a look at the wall clock
    };
    using Timer = std::variant<Repeat, Delay>;

    // The same in each run, for the first function from that place, the second, and so on.
    RepeatKey nextKeyFor(Detail::SourceLocation place);
    // Returns whether it is the earliest. After close() it is dropped.
    bool add(Instant due, Timer timer);
    std::optional<std::pair<Instant, Timer>> takeDue(Instant now);
    Instant next() const;
    bool hasEverHadOne() const;
    // Hold this while a timer that was taken is being served. close() waits for it.
    std::unique_lock<Detail::RecursiveMutex> serving() { return std::unique_lock(m_servingMutex); }
    // Destroys the functions and cancels the futures, on the calling thread.
    void close();
    // The same if it has never had one, and otherwise false.
    bool closeIfEmpty();

private:
    using Queue = std::multimap<Instant, Timer>;

    Queue takeCancelled();

    Detail::RecursiveMutex m_servingMutex;
    mutable std::mutex m_mutex; // guards everything below; may be taken under the engine's lock
    Queue m_queue;
    QHash<std::size_t, int> m_repeatsFromPlace;
    std::size_t m_sweepAt = 0;
    bool m_isClosed = false;
};

} // namespace Steward::Private
