#include "runtime/engine/newsdesk.h"

#include "runtime/threads/realtime.h"

namespace Steward::Private {

namespace {

void listServices(EngineState &state, const QString &path, std::list<News> &summary)
{
    for (ServiceInfo &info : state.machine.services()) {
        info.name.prepend(path);
        summary.push_back({std::move(info)});
    }
    for (const auto &[id, link] : state.nesting.links()) {
        const Engine::Access children = link.children()->lock();
        if (children->machine.state() != GroupState::Stopped)
            listServices(*children, path + state.machine.service(id).spec().name + u'/', summary);
    }
}

} // namespace

void subscribe(Engine &engine, const std::shared_ptr<NewsQueue> &queue)
{
    const Engine::Access state = engine.lock();
    const Machine &machine = state->machine;
    // The queue is open first, so that it misses nothing from children that were listed already.
    queue->open();
    engine.subscribers()->add(queue);

    std::list<News> summary{{ServiceGroup::State(machine.state())}};
    listServices(*state, {}, summary);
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

void joinParentsFeeds(Transaction &transaction)
{
    const Nesting::Parent &parent = transaction.state().nesting.parent();
    const std::shared_ptr<Engine> engine = parent.engine.lock();
    if (!engine)
        return;
    FeedSubscribers &subscribers = *transaction.engine()->subscribers();
    subscribers.setParent(engine->subscribers(), parent.path);
    if (!subscribers.isListening(FeedSubscribers::Reach::Ancestors))
        return;
    for (const ServiceInfo &info : transaction->services())
        subscribers.tell(info, FeedSubscribers::Reach::Ancestors, transaction->now(),
                         transaction.afterUnlock());
}

void leaveParentsFeeds(Transaction &transaction)
{
    FeedSubscribers &subscribers = *transaction.engine()->subscribers();
    if (!subscribers.isListening(FeedSubscribers::Reach::Ancestors))
        return;
    for (const ServiceInfo &info : transaction->services()) {
        subscribers.tell(News::Removal{info.name}, FeedSubscribers::Reach::Ancestors,
                         transaction->now(), transaction.afterUnlock());
    }
}

} // namespace Steward::Private
