#include "runtime/events/feedsubscribers.h"

namespace Steward::Private {

namespace {

News withPath(News news, QStringView path)
{
    if (path.isEmpty())
        return news;
    std::visit(
        [path]<class What>(What &what) {
            if constexpr (std::is_same_v<What, ServiceInfo>)
                what.name.prepend(path);
            else if constexpr (requires { what.service; })
                what.service.prepend(path);
        },
        news.what);
    return news;
}

} // namespace

void FeedSubscribers::setParent(std::shared_ptr<FeedSubscribers> parent, const QString &path)
{
    m_parent = std::move(parent);
    m_path = path;
}

void FeedSubscribers::add(const std::shared_ptr<NewsQueue> &queue)
{
    const std::lock_guard lock(m_mutex);
    if (std::ranges::find(m_queues, queue) == m_queues.end())
        m_queues.push_back(queue);
    m_hasQueues = true;
}

void FeedSubscribers::remove(const std::shared_ptr<NewsQueue> &queue)
{
    const std::lock_guard lock(m_mutex);
    std::erase(m_queues, queue);
    m_hasQueues = !m_queues.empty();
}

bool FeedSubscribers::isListening(Reach reach) const
{
    return (reach != Reach::Ancestors && m_hasQueues)
           || (reach != Reach::Own && parent() && m_parent->isListening(Reach::All));
}

void FeedSubscribers::deliver(const News &news, Reach reach, AfterUnlock &afterUnlock)
{
    if (reach != Reach::Ancestors)
        deliverToOwn(news, {}, afterUnlock);
    if (reach == Reach::Own)
        return;
    for (FeedSubscribers *ancestor = parent(); ancestor; ancestor = ancestor->parent())
        ancestor->deliverToOwn(news, QStringView(m_path).sliced(ancestor->m_path.size()),
                               afterUnlock);
}

void FeedSubscribers::deliverToOwn(const News &news, QStringView path, AfterUnlock &afterUnlock)
{
    const std::lock_guard lock(m_mutex);
    for (const std::shared_ptr<NewsQueue> &queue : m_queues) {
        if (queue->add(withPath(news, path)))
            afterUnlock.later([queue] { queue->notifyReader(); });
    }
}

} // namespace Steward::Private
