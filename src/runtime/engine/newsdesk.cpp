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
    for (const auto &[id, link] : state.family.links()) {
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
    engine.audience()->add(queue);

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

void joinParentsAudience(Transaction &transaction)
{
    const Family::Parent &parent = transaction.state().family.parent();
    const std::shared_ptr<Engine> engine = parent.engine.lock();
    if (!engine)
        return;
    Audience &audience = *transaction.engine()->audience();
    audience.setParent(engine->audience(), parent.path);
    if (!audience.isListening(Audience::Reach::Ancestors))
        return;
    for (const ServiceInfo &info : transaction->services())
        audience.tell(info, Audience::Reach::Ancestors, transaction->now(), transaction.outbox());
}

void leaveParentsAudience(Transaction &transaction)
{
    Audience &audience = *transaction.engine()->audience();
    if (!audience.isListening(Audience::Reach::Ancestors))
        return;
    for (const ServiceInfo &info : transaction->services()) {
        audience.tell(News::Removal{info.name}, Audience::Reach::Ancestors, transaction->now(),
                      transaction.outbox());
    }
}

} // namespace Steward::Private
