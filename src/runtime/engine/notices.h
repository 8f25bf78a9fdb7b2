#pragma once

#include "machine/effect.h"
#include "runtime/threads/mailbox.h"

#include <list>
#include <unordered_map>

namespace Steward::Private {

using Notice = std::variant<Tell::Added, Tell::Changed, Tell::Failed, Tell::Removed,
                            Tell::StateChanged, Tell::HealthChanged, Tell::Stopped>;

// The signals that wait for the thread of a Controller or Supervisor. However slow that thread is,
// only terminal failures can pile up.
class Notices : public std::enable_shared_from_this<Notices>
{
public:
    using Listener = std::function<void(const Notice &)>;

    // Past `mostRemovals` waiting, a child that came and went unseen is not told of at all, and
    // of one that was only listed, nothing is told but its removal.
    explicit Notices(qsizetype mostRemovals) : m_mostRemovals(mostRemovals) { }

    // On the owner's thread.
    void open(QObject *owner, Listener listener);
    void close();
    // These do nothing on any other thread.
    void deliverAll();
    // No more than wait now, so that a crash loop cannot hold the thread. False if there were none.
    bool deliverWaiting();

    // On any thread. The services up to this one were listed, so their removal has to be told.
    void markSeen(ServiceId upTo);

    // If add() returns true, call wake() once no lock is held.
    [[nodiscard]] bool add(Notice notice);
    void wake();

private:
    using Queue = std::list<Notice>;
    using Places = std::vector<Queue::iterator>;

    bool makeRoom(Places &waiting, const Notice &notice);
    void deliver(std::size_t most);
    void tell(Notice notice);
    std::optional<Notice> take();
    bool isOwnersThread() const;

    const qsizetype m_mostRemovals;
    const std::shared_ptr<Mailbox> m_mailbox = std::make_shared<Mailbox>();
    Listener m_listener;

    std::mutex m_mutex; // guards everything below
    const QObject *m_owner = nullptr; // until close()
    Queue m_queue;
    std::unordered_map<ServiceId, Places> m_byService;
    ServiceId m_seenUpTo = 0;
    qsizetype m_removals = 0;
    bool m_healthWaits = false;
    bool m_woken = false;
};

} // namespace Steward::Private
