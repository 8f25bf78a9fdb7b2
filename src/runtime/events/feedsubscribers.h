#pragma once

#include "runtime/events/newsqueue.h"
#include "runtime/threads/afterunlock.h"

#include <atomic>

namespace Steward::Private {

// The queues that collect one engine's news. News about a service also goes to the subscribers of
// the engine's ancestors, under the name "parent/child". Safe on any thread; its lock comes after
// any engine's.
class FeedSubscribers
{
public:
    enum class Reach { Own, Ancestors, All };

    // Under the engine's lock, as it starts. `path` is Nesting::Parent::path.
    void setParent(std::shared_ptr<FeedSubscribers> parent, const QString &path);

    // From now on its ancestors hear nothing of it, nor of the engines inside it.
    void cutOff() { m_isCutOff = true; }

    void add(const std::shared_ptr<NewsQueue> &queue);
    void remove(const std::shared_ptr<NewsQueue> &queue);

    // Under the engine's lock. With nobody listening, it copies nothing.
    template <class T>
    void tell(const T &what, Reach reach, const Now &now, AfterUnlock &afterUnlock)
    {
        if (isListening(reach))
            deliver({what, now.wall, now.real}, reach, afterUnlock);
    }
    bool isListening(Reach reach) const;

private:
    FeedSubscribers *parent() const { return m_isCutOff ? nullptr : m_parent.get(); }
    void deliver(const News &news, Reach reach, AfterUnlock &afterUnlock);
    void deliverToOwn(const News &news, QStringView path, AfterUnlock &afterUnlock);

    // These two are set before the engine has any children, and never again.
    std::shared_ptr<FeedSubscribers> m_parent;
    QString m_path;

    std::atomic<bool> m_isCutOff = false;
    std::atomic<bool> m_hasQueues = false;
    std::mutex m_mutex;
    std::vector<std::shared_ptr<NewsQueue>> m_queues; // m_mutex
};

} // namespace Steward::Private
