#pragma once

#include <Steward/mirror.h>

#include <mutex>

namespace Steward::Detail {

// The latest reading of one getter, and those who observe it. Safe on any thread.
//
// As for a PropertyFeed, the getter is called from the event loop and never inside its signal,
// where the Worker may be halfway through a change, or hold a lock.
class MirrorState : public std::enable_shared_from_this<MirrorState>
{
public:
    explicit MirrorState(std::function<Reading(QObject &)> read) : m_read(std::move(read)) { }

    Reading reading() const;
    QMetaObject::Connection observe(const QObject *receiver, MirrorSlot slot);

    // A Worker has been built for that run.
    void enter(const Context &context);
    void noteChange();
    // After any change of its service's state or health.
    void refresh(bool mayReadNow);

private:
    struct Observer;

    void read();
    void tellObservers();

    const std::function<Reading(QObject &)> m_read;

    mutable std::mutex m_mutex; // guards everything below
    Context m_context;
    Reading m_reading; // of that run
    bool m_hasBeenRead = false;
    bool m_isReadPosted = false;
    bool m_seemsHung = false;
    quint64 m_runs = 0;
    quint64 m_refreshes = 0;
    std::vector<std::shared_ptr<Observer>> m_observers;
};

} // namespace Steward::Detail
