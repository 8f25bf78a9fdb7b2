#include "runtime/nesting/newsdesk.h"

#include "runtime/threads/realtime.h"

namespace Steward::Private {

NewsDesk::NewsDesk(qsizetype maxChildren)
    : m_signalQueue(std::make_shared<SignalQueue>(maxChildren))
{
}

void NewsDesk::notify(Transaction &transaction, Notice notice) const
{
    if (m_signalQueue->add(std::move(notice), realNow()))
        transaction.afterUnlock().later([this] { m_signalQueue->wake(); });
}

void NewsDesk::subscribe(const std::shared_ptr<NewsQueue> &queue, const Machine &machine,
                         const std::function<QList<ServiceInfo>()> &listServices) const
{
    // The queue is open first, so that it misses nothing from children that were listed already.
    queue->open();
    m_subscribers->add(queue);

    std::list<News> summary{{ServiceGroup::State(machine.state())}};
    for (ServiceInfo &info : listServices())
        summary.push_back({std::move(info)});
    for (HealthEntry &check : machine.checks())
        summary.push_back({std::move(check)});
    if (!machine.isSupervisor())
        summary.push_back({News::Reports{}});
    if (std::optional<Outcome> outcome = machine.outcome())
        summary.push_back({std::move(*outcome)});

    const QDateTime time = QDateTime::currentDateTimeUtc();
    const Instant steadyTime = realNow();
    for (News &news : summary) {
        news.time = time;
        news.steadyTime = steadyTime;
    }
    queue->addSummary(std::move(summary));
}

void NewsDesk::join(Transaction &transaction, const NewsDesk &parent, const QString &path) const
{
    m_subscribers->setParent(parent.m_subscribers, path);
    if (!m_subscribers->isListening(Reach::Ancestors))
        return;
    for (const ServiceInfo &info : transaction->services())
        publish(transaction, info, Reach::Ancestors);
}

void NewsDesk::leave(Transaction &transaction, const QList<ServiceInfo> &services) const
{
    for (const ServiceInfo &info : services)
        publish(transaction, News::Removal{info.name}, Reach::Ancestors);
}

} // namespace Steward::Private
