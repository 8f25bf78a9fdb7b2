#pragma once

#include "machine/occupation.h"
#include "platform/threadid.h"

#include <Steward/detail/sourcelocation.h>

#include <atomic>
#include <mutex>

namespace Steward::Private {

// A piece of users' code, as messages name it.
struct Callback
{
    QString describe(const QString &service) const { return place.describe(what, service); }

    QStringView what{}; // a literal that the service's name completes, such as "a call to"
    Detail::SourceLocation place = Detail::SourceLocation::unknown();
    Instant allowedUntil{}; // as in Occupation
};

// Lets any thread see which callback one thread is executing, even while that one is hung.
class ThreadWatch
{
public:
    // For as long as the callback executes, on the watched thread.
    class Entry
    {
    public:
        Entry(ThreadWatch &watch, const Callback &callback, const QString &service);
        ~Entry();
        Q_DISABLE_COPY_MOVE(Entry)

    private:
        friend class ThreadWatch;

        ThreadWatch &m_watch;
        const Callback m_callback;
        const QString &m_service;
        const Instant m_since;
        const Entry *const m_outer;
    };

    Occupation occupation() const;
    // 0 until the thread has executed a callback.
    Platform::ThreadId thread() const { return m_thread; }

private:
    mutable std::mutex m_mutex; // an entry does not end while it is being read
    std::atomic<const Entry *> m_innermost = nullptr;
    std::atomic<Platform::ThreadId> m_thread = 0;
};

} // namespace Steward::Private
