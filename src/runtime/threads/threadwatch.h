#pragma once

#include "machine/occupation.h"
#include "platform/threadid.h"
#include "values/probekind.h"

#include <Steward/detail/sourcelocation.h>

#include <QStringList>

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>

namespace Steward::Private {

// A piece of users' code, as messages name it.
struct Callback
{
    static Callback ofProbe(ProbeKind kind);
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

    // For a thread in another process. Both are called on any thread, and the second is slow.
    struct StandIn
    {
        std::function<Occupation()> occupation;
        std::function<QStringList()> stack;
    };

    // What to take the stack of.
    struct Subject
    {
        explicit operator bool() const { return thread != 0 || standInsStack; }
        QStringList stack(const std::function<QStringList(Platform::ThreadId)> &ofThread) const
        {
            return standInsStack ? standInsStack() : ofThread(thread);
        }

        Platform::ThreadId thread = 0;
        std::function<QStringList()> standInsStack{};
    };

    Occupation occupation() const;
    // False until the thread has executed a callback.
    Subject subject() const;

    // These two are for the watched thread.
    void setStandIn(std::unique_ptr<const StandIn> standIn);
    // The function is told of each change. Outside any callback it gets an empty one.
    void setObserver(std::function<void(const Callback &, Instant since)> observer);

private:
    mutable std::mutex m_mutex; // an entry does not end while it is being read
    std::atomic<const Entry *> m_innermost = nullptr;
    std::atomic<Platform::ThreadId> m_thread = 0;
    std::unique_ptr<const StandIn> m_standIn; // m_mutex
    std::function<void(const Callback &, Instant)> m_observer; // the watched thread
};

} // namespace Steward::Private
