#include "control/replies/commands.h"
#include "control/replies/target.h"
#include "control/wire/event.h"
#include "values/text.h"

#include <QHash>

using namespace Qt::StringLiterals;

namespace Steward::Control {

namespace {

Event eventOf(const ServiceInfo &info)
{
    const QLatin1StringView verdict = verdictOf(Private::conditionOf(info));
    return {.name = info.name,
            .verdict = verdict,
            .title = titleOf(info.state, verdict),
            .message = info.healthMessage};
}

Event eventOf(const HealthEntry &check)
{
    if (check.pending)
        return {.name = check.name, .verdict = Verdict::Inactive, .title = u"Not checked yet"_s};
    const QString health = nameOf(check.health);
    return {.name = check.name, .verdict = health, .title = health, .message = check.message};
}

Event eventOf(const News::Reports &reports)
{
    const bool isReady = reports.readiness.healthy;
    const bool isLive = reports.liveness.healthy;
    return {.verdict = isReady && isLive ? Verdict::Ok : Verdict::Unhealthy,
            .title = (isReady ? u"Ready"_s : u"Not ready"_s) + (isLive ? u""_s : u", not live"_s)};
}

Event eventOf(const ServiceEvent &failure)
{
    const bool isRetried = failure.kind == ServiceEvent::Kind::Retrying;
    return {.name = failure.service,
            .verdict = Verdict::Unhealthy,
            .title = isRetried ? u"Failed, retry in %1 s"_s.arg(failure.retryIn.count() / 1e3)
                               : u"Failed for good"_s,
            .message = failure.error.message()};
}

Event eventOf(const News::Removal &removal)
{
    return {.name = removal.service, .verdict = Verdict::Inactive, .title = u"Removed"_s};
}

Event eventOf(const News::Hang &hang)
{
    return {.name = hang.service,
            .verdict = Verdict::Unhealthy,
            .title = u"Hung"_s,
            .message = hang.message,
            .details = hang.stack};
}

Event eventOf(const News::Request &request)
{
    return {.name = request.service, .title = u"Requested"_s, .message = request.message};
}

Event eventOf(ServiceGroup::State state)
{
    const bool isFault = state == ServiceGroup::State::UnableToStart;
    return {.verdict = isFault ? Verdict::Unhealthy : Verdict::Inactive, .title = nameOf(state)};
}

Event eventOf(const Outcome &outcome)
{
    Event event{.verdict =
                    outcome.error || !outcome.isComplete() ? Verdict::Unhealthy : Verdict::Inactive,
                .title = u"Ended by "_s + nameOf(outcome.cause),
                .message = outcome.error.message()};
    for (const UnfinishedService &left : outcome.unfinished)
        event.details.append(Detail::shortened(left.service + u": "_s + left.error.message()));
    return event;
}

Event eventOf(News::Gap)
{
    return {.verdict = Verdict::Degraded,
            .title = u"Gap"_s,
            .message = u"changes came faster than they were read; this is how things stand"_s};
}

// How things stand, and then each change, until the controller has stopped.
class Watch final : public Reply
{
public:
    explicit Watch(std::unique_ptr<NewsFeed> feed) : m_feed(std::move(feed)) { }

    Messages next() override
    {
        Messages messages;
        const QList<News> taken = m_feed->take();
        for (const News &news : taken) {
            Event event = std::visit([](const auto &what) { return eventOf(what); }, news.what);
            event.time = news.time;
            event.message = Detail::shortened(event.message);
            if (isNew(news, event))
                messages.append(event.toJson());
            if (std::holds_alternative<Outcome>(news.what))
                return messages << ending();
        }
        return messages;
    }

private:
    // Much of what changes in a service or a report does not show in its line.
    bool isNew(const News &news, const Event &event)
    {
        if (std::holds_alternative<News::Gap>(news.what))
            m_shown.clear();
        else if (std::holds_alternative<News::Removal>(news.what))
            m_shown.remove(event.name);
        if (!std::holds_alternative<ServiceInfo>(news.what)
            && !std::holds_alternative<News::Reports>(news.what))
            return true;
        const std::pair words(event.title, event.message);
        return std::exchange(m_shown[event.name], words) != words;
    }

    const std::unique_ptr<NewsFeed> m_feed;
    QHash<QString, std::pair<QString, QString>> m_shown; // by name
};

} // namespace

std::unique_ptr<Reply> replyToWatch(const Group &controller)
{
    std::unique_ptr<NewsFeed> feed = feedOf(controller);
    if (!feed)
        return controllerHasGone();
    return std::make_unique<Watch>(std::move(feed));
}

} // namespace Steward::Control
