#pragma once

// State that a test shares with callbacks. Each class is a handle whose copies share one value, so
// a callback that captures it by value stays safe even when it is abandoned. All locking goes
// through the standard library, which ThreadSanitizer understands.

#include <QStringList>

#include <atomic>
#include <condition_variable>
#include <memory>
#include <mutex>

namespace Testing {

/// A value behind a lock.
template <class T>
class Shared
{
public:
    explicit Shared(T initial = T()) { m_state->value = std::move(initial); }

    T get() const
    {
        const std::lock_guard lock(m_state->mutex);
        return m_state->value;
    }

    void set(T value) const
    {
        update([&](T &current) { std::swap(current, value); });
    }

    template <class F>
    void update(F change) const
    {
        const std::lock_guard lock(m_state->mutex);
        change(m_state->value);
    }

private:
    struct State
    {
        std::mutex mutex;
        T value;
    };
    std::shared_ptr<State> m_state = std::make_shared<State>();
};

/// Counts calls.
class Counter
{
public:
    /// Returns 1 the first time.
    int next() const { return ++*m_value; }
    int value() const { return *m_value; }

private:
    std::shared_ptr<std::atomic<int>> m_value = std::make_shared<std::atomic<int>>(0);
};

/// What happened, in order.
class Log
{
public:
    void add(const QString &entry) const
    {
        m_entries.update([&](QStringList &entries) { entries.append(entry); });
    }

    /// A deep copy, so that no reference count is shared with the writers.
    QStringList entries() const
    {
        QStringList copy;
        m_entries.update([&](QStringList &entries) {
            for (const QString &entry : std::as_const(entries))
                copy.append(QString(entry.constData(), entry.size()));
        });
        return copy;
    }

    /// The entries that contain \a part, joined by commas.
    QString text(const QString &part = {}) const { return entries().filter(part).join(", "); }
    int count(const QString &entry) const { return int(entries().count(entry)); }
    bool contains(const QString &entry) const { return count(entry) > 0; }

private:
    Shared<QStringList> m_entries;
};

/// Blocks threads as a stuck vendor call does: no events, no cancellation and no timeout.
class Gate
{
public:
    void pass() const
    {
        std::unique_lock lock(m_state->mutex);
        ++m_state->arrivals;
        m_state->opened.wait(lock, [this] { return m_state->isOpen; });
    }

    void open() const
    {
        const std::lock_guard lock(m_state->mutex);
        m_state->isOpen = true;
        m_state->opened.notify_all();
    }

    int arrivals() const { return m_state->arrivals; }
    bool isReached() const { return arrivals() > 0; }

private:
    struct State
    {
        std::mutex mutex;
        std::condition_variable opened;
        std::atomic<int> arrivals = 0;
        bool isOpen = false;
    };
    std::shared_ptr<State> m_state = std::make_shared<State>();
};

} // namespace Testing
