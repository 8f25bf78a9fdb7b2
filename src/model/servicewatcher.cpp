#include "model/pathfollower.h"
#include "services/worker/propertyfeed.h"
#include "values/text.h"

#include <Steward/servicewatcher.h>

#include <QPointer>

namespace Steward {

class ServiceWatcherPrivate
{
public:
    // What the getters give.
    struct Shown
    {
        const ServiceGroup *source = nullptr;
        QString name{};
        ServiceInfo info{};
        bool isRunning = false;
        bool isReady = false;
        QVariantMap properties{};
    };

    explicit ServiceWatcherPrivate(ServiceWatcher *q) : q(q) { }

    void follow();
    void refresh();
    void showEndOfRun();
    void announce();
    QString ask(Follower::Request request) const;

    ServiceWatcher *const q;
    std::shared_ptr<Detail::GroupRef> source;
    std::unique_ptr<PathFollower> path;
    std::unique_ptr<PropertyFeed> feed;
    const Follower *fed = nullptr; // where the feed's service is, as each group has its own serials
    Shown shown;
    Shown announced;
};

void ServiceWatcherPrivate::follow()
{
    feed.reset();
    path = std::make_unique<PathFollower>(source, shown.name, q, [this] { refresh(); });
    refresh();
}

void ServiceWatcherPrivate::refresh()
{
    const std::optional<PathFollower::Match> match = path->find();
    const ServiceInfo info = match ? match->rows->at(match->row) : ServiceInfo();
    const bool isRunning = info.state == ServiceState::Running;
    const bool isSameService = match && match->rows == fed && info.serial == shown.info.serial;
    // Changes can be dropped, so Running may follow Running. The feed knows if its run has ended.
    if (feed && isRunning && isSameService && feed->hasEnded()) {
        // Unless another run has begun, the news of the end is on its way.
        if (fed->contextAt(match->row).isRunning()) {
            showEndOfRun();
            return;
        }
    } else if (feed && !(isRunning && isSameService && (feed->isLive() || feed->hasEnded()))) {
        feed.reset();
    }
    if (isRunning && !feed) {
        fed = match->rows;
        feed = std::make_unique<PropertyFeed>(
            fed->contextAt(match->row), [this] { refresh(); }, q);
    }
    if (feed)
        feed->setInDoubt(info.health == Health::Unhealthy);
    shown.source = path->group();
    shown.info = info;
    shown.isRunning = isRunning;
    shown.isReady = info.ready;
    shown.properties = feed ? feed->values() : QVariantMap();
    announce();
}

// So that the properties never go while the service seems to run on.
void ServiceWatcherPrivate::showEndOfRun()
{
    feed.reset();
    shown.isRunning = shown.isReady = false;
    shown.properties.clear();
    const QPointer alive(q);
    announce();
    if (alive)
        refresh();
}

// Any slot may delete the watcher, or change what it follows.
void ServiceWatcherPrivate::announce()
{
    const QPointer alive(q);
    const auto emitIfChanged = [this, &alive](auto Shown::*field, auto signal) {
        if (alive && std::exchange(announced.*field, shown.*field) != shown.*field)
            Q_EMIT(q->*signal)(ServiceWatcher::QPrivateSignal());
    };
    emitIfChanged(&Shown::source, &ServiceWatcher::sourceChanged);
    emitIfChanged(&Shown::name, &ServiceWatcher::nameChanged);
    emitIfChanged(&Shown::properties, &ServiceWatcher::propertiesChanged);
    emitIfChanged(&Shown::info, &ServiceWatcher::infoChanged);
    emitIfChanged(&Shown::isRunning, &ServiceWatcher::runningChanged);
    emitIfChanged(&Shown::isReady, &ServiceWatcher::readyChanged);
}

QString ServiceWatcherPrivate::ask(Follower::Request request) const
{
    if (!q->source())
        return ServiceWatcher::tr("the watcher has no source");
    // The service may have been added so recently that its signal has yet to arrive.
    const PathFollower now(source, shown.name, q, [] {});
    if (const std::optional<PathFollower::Match> match = now.find())
        return match->rows->ask(request, match->rows->at(match->row).name);
    return Detail::shortened(ServiceWatcher::tr("there is no service '%1'").arg(shown.name));
}

ServiceWatcher::ServiceWatcher(QObject *parent)
    : QObject(parent),
      d(std::make_unique<ServiceWatcherPrivate>(this))
{
}

ServiceWatcher::~ServiceWatcher() = default;

ServiceGroup *ServiceWatcher::source() const
{
    return d->source ? d->source->group() : nullptr;
}

void ServiceWatcher::setSource(ServiceGroup *group)
{
    if (group == source())
        return;
    d->source = Detail::GroupRef::of(group);
    d->follow();
}

QString ServiceWatcher::name() const
{
    return d->shown.name;
}

void ServiceWatcher::setName(const QString &name)
{
    if (std::exchange(d->shown.name, name) != name)
        d->follow();
}

ServiceInfo ServiceWatcher::info() const
{
    return d->shown.info;
}

bool ServiceWatcher::isRunning() const
{
    return d->shown.isRunning;
}

bool ServiceWatcher::isReady() const
{
    return d->shown.isReady;
}

QVariantMap ServiceWatcher::properties() const
{
    return d->shown.properties;
}

QString ServiceWatcher::start()
{
    return d->ask(Follower::Request::Start);
}

QString ServiceWatcher::stop()
{
    return d->ask(Follower::Request::Stop);
}

QString ServiceWatcher::restart()
{
    return d->ask(Follower::Request::Restart);
}

} // namespace Steward
