#pragma once

#include "runtime/engine/newsqueue.h"
#include "runtime/threads/outbox.h"

#include <atomic>

namespace Steward::Private {

// The queues that collect one engine's news. News about a service also goes to the audiences of the
// engine's ancestors, under the name "parent/child". Safe on any thread; its lock comes after any
// engine's.
class Audience
{
public:
    enum class Reach { Own, Ancestors, All };

    // Under the engine's lock, as it starts. `path` is Family::Parent::path.
    void setParent(std::shared_ptr<Audience> parent, const QString &path);

    void add(const std::shared_ptr<NewsQueue> &queue);
    void remove(const std::shared_ptr<NewsQueue> &queue);

    // Under the engine's lock. With nobody listening, it copies nothing.
    template <class T>
    void tell(const T &what, Reach reach, const Now &now, Outbox &outbox)
    {
        if (isListening(reach))
            deliver({what, now.wall, now.real}, reach, outbox);
    }
    bool isListening(Reach reach) const;

private:
    void deliver(const News &news, Reach reach, Outbox &outbox);
    void deliverToOwn(const News &news, QStringView path, Outbox &outbox);

    // These two are set before the engine has any children, and never again.
    std::shared_ptr<Audience> m_parent;
    QString m_path;

    std::atomic<bool> m_hasQueues = false;
    std::mutex m_mutex;
    std::vector<std::shared_ptr<NewsQueue>> m_queues; // m_mutex
};

} // namespace Steward::Private
