#include "api/inspection.h"
#include "control/replies/commands.h"
#include "control/replies/target.h"
#include "control/wire/event.h"
#include "values/text.h"

using namespace Qt::StringLiterals;

namespace Steward::Control {

namespace {

// As in "Backoff: the port is busy".
QString standingOf(const ServiceInfo &info)
{
    const QString state = nameOf(info.state);
    if (info.healthMessage.isEmpty() || info.healthMessage.compare(state, Qt::CaseInsensitive) == 0)
        return info.state == ServiceState::Running && !info.ready ? state + u", not ready"_s
                                                                  : state;
    return state + u": "_s + Detail::shortened(info.healthMessage);
}

// How the service stands, for a client that may have to give up.
QJsonObject standing(const ServiceInfo &info)
{
    return {{u"type"_s, u"standing"_s}, {u"message"_s, standingOf(info)}};
}

// Waits until a service is ready, or its first attempt has come to nothing.
class ComingUp final : public Reply
{
public:
    // The feed begins after the order was given.
    ComingUp(std::unique_ptr<NewsFeed> feed, const ServiceInfo &before)
        : m_feed(std::move(feed)),
          m_name(before.name),
          m_serial(before.serial),
          m_stoppedBefore(before.lastStopped)
    {
    }

    Messages next() override
    {
        std::optional<ServiceInfo> latest;
        const QList<News> taken = m_feed->take();
        for (const News &news : taken) {
            const auto *info = std::get_if<ServiceInfo>(&news.what);
            const auto *removal = std::get_if<News::Removal>(&news.what);
            const auto *state = std::get_if<ServiceGroup::State>(&news.what);
            if (info && info->serial == m_serial && info->name == m_name) {
                latest = *info;
                m_restarts = m_restarts.value_or(info->totalRestarts);
            } else if (latest && latest->ready) {
                continue; // a job's completion may be what stops the controller
            } else if (removal && removal->service == m_name) {
                return {ending(u"it has been detached"_s)};
            } else if (state && *state >= ServiceGroup::State::Stopping) {
                return {ending(u"shutdown has begun"_s)};
            }
        }
        if (!m_restarts)
            return {ending(u"it has been detached"_s)};
        return latest ? judge(*latest) : Messages();
    }

private:
    Messages judge(const ServiceInfo &info) const
    {
        if (info.ready && info.stopError && info.lastStopped != m_stoppedBefore) {
            return {ending(u"it is %1, but its last run ended badly: %2"_s.arg(
                nameOf(info.state), Detail::shortened(info.stopError.message())))};
        }
        if (info.ready)
            return {standing(info), ending()};
        if (info.state == ServiceState::Failed)
            return {ending(u"it has failed: "_s + info.error.message())};
        if (info.state == ServiceState::Backoff || info.totalRestarts > *m_restarts)
            return {ending(u"it has failed, and will be retried: "_s + info.error.message())};
        const bool isBlocked = info.state == ServiceState::Waiting && !info.blockedBy.isEmpty();
        if (isBlocked || info.switchedOff || info.state == ServiceState::Stopped)
            return {ending(u"it is "_s + standingOf(info))};
        return {standing(info)};
    }

    const std::unique_ptr<NewsFeed> m_feed;
    const QString m_name;
    const quint64 m_serial;
    const QDateTime m_stoppedBefore;
    std::optional<qint64> m_restarts; // as the feed began
};

class GoingOff final : public Reply
{
public:
    explicit GoingOff(QFuture<Error> stopped) : m_stopped(std::move(stopped)) { }

    Messages next() override
    {
        if (!m_stopped.isFinished())
            return {};
        if (m_stopped.resultCount() == 0)
            return {ending(u"shutdown has begun"_s)};
        if (const Error error = m_stopped.result())
            return {ending(error.message().isEmpty() ? u"its stop failed"_s : error.message())};
        return {standing({.state = ServiceState::Off}), ending()};
    }

private:
    const QFuture<Error> m_stopped;
};

QString requestFor(Order order)
{
    return order == Order::Restart ? u"an operator asked for a restart"_s
           : order == Order::Start ? u"an operator asked to switch it on"_s
                                   : u"an operator asked to switch it off"_s;
}

std::unique_ptr<Reply> carryOut(Order order, ServiceGroup &group, const ServiceInfo &info)
{
    if (order == Order::Stop)
        return std::make_unique<GoingOff>(group.stopService(info.name));
    if (const Error refused = order == Order::Restart ? group.restartService(info.name)
                                                      : group.startService(info.name))
        return refusal(refused.message());
    return std::make_unique<ComingUp>(std::make_unique<NewsFeed>(group), info);
}

} // namespace

std::unique_ptr<Reply> replyToOrder(const Group &controller, Order order, const QString &name)
{
    const std::optional<Target> target = findTarget(controller, name);
    if (!target)
        return noSuchService(name);
    if (order == Order::Restart && target->info.switchedOff)
        return refusal(u"it is switched off; use `stewardctl start`"_s);

    Detail::noteRequest(*controller, name, requestFor(order));
    std::unique_ptr<Reply> reply;
    target->group->use([&](ServiceGroup &group) { reply = carryOut(order, group, target->info); });
    return reply ? std::move(reply) : noSuchService(name);
}

} // namespace Steward::Control
