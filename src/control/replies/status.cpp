#include "control/replies/commands.h"
#include "control/replies/target.h"
#include "control/wire/event.h"
#include "values/text.h"

#include <QHash>

#include <map>

using namespace Qt::StringLiterals;

namespace Steward::Control {

namespace {

void addText(QJsonObject &json, QStringView key, const QString &text)
{
    if (!text.isEmpty())
        json[key] = Detail::shortened(text);
}

QJsonObject jsonOf(const ServiceInfo &info)
{
    QJsonObject json{{u"name"_s, info.name},
                     {u"state"_s, nameOf(info.state)},
                     {u"health"_s, verdictOf(Private::conditionOf(info))},
                     {u"ready"_s, info.ready},
                     {u"restartCount"_s, info.restartCount},
                     {u"totalRestarts"_s, info.totalRestarts}};
    addText(json, u"message", info.healthMessage);
    addText(json, u"lastError", info.error.message());
    addText(json, u"blockedBy", info.blockedBy);
    addText(json, u"progressText", info.progressText);
    if (info.progress >= 0)
        json[u"progress"] = info.progress;
    if (info.state == ServiceState::Backoff)
        json[u"retryInMs"] = info.restartDeadline.remainingTime();
    return json;
}

QJsonObject jsonOf(const HealthEntry &check)
{
    QJsonObject json{{u"name"_s, check.name},
                     {u"health"_s, check.pending ? Verdict::Inactive : nameOf(check.health)}};
    addText(json, u"message", check.pending ? u"not checked yet"_s : check.message);
    return json;
}

QJsonArray causesIn(const HealthReport &report)
{
    QJsonArray causes;
    for (const HealthEntry &entry : report.entries) {
        if (entry.health == Health::Unhealthy) {
            causes.append(QJsonObject{{u"name"_s, entry.name},
                                      {u"message"_s, Detail::shortened(entry.message)}});
        }
    }
    return causes;
}

// How things stand, as the first news of a feed tells it.
class Snapshot
{
public:
    explicit Snapshot(const QList<News> &taken)
    {
        for (const News &news : taken) {
            if (const auto *info = std::get_if<ServiceInfo>(&news.what))
                m_services.insert(info->name, *info);
            else if (const auto *removal = std::get_if<News::Removal>(&news.what))
                m_services.remove(removal->service);
            else if (const auto *reports = std::get_if<News::Reports>(&news.what))
                m_reports = *reports;
            else if (const auto *state = std::get_if<ServiceGroup::State>(&news.what))
                m_state = *state;
        }
        for (const ServiceInfo &info : std::as_const(m_services))
            m_children[parentOf(info.name)].emplace(info.serial, &info);
    }

    QJsonObject toJson() const
    {
        QJsonArray checks;
        for (const HealthEntry &entry : m_reports.status.entries) {
            if (!m_services.contains(entry.name))
                checks.append(jsonOf(entry));
        }
        return {{u"state"_s, nameOf(m_state)},
                {u"ready"_s, m_reports.readiness.healthy},
                {u"live"_s, m_reports.liveness.healthy},
                {u"notReady"_s, causesIn(m_reports.readiness)},
                {u"notLive"_s, causesIn(m_reports.liveness)},
                {u"services"_s, childrenOf({})},
                {u"checks"_s, checks}};
    }

private:
    // Empty for one of the controller's own.
    QString parentOf(QString name) const
    {
        do
            name.truncate(name.lastIndexOf(u'/'));
        while (!name.isEmpty() && !m_services.contains(name));
        return name;
    }

    QJsonArray childrenOf(const QString &parent) const
    {
        QJsonArray rows;
        for (const auto &child : m_children.value(parent)) {
            QJsonObject row = jsonOf(*child.second);
            if (m_children.contains(child.second->name))
                row[u"children"] = childrenOf(child.second->name);
            rows.append(row);
        }
        return rows;
    }

    ServiceGroup::State m_state = ServiceGroup::State::NeverStarted;
    News::Reports m_reports;
    QHash<QString, ServiceInfo> m_services;
    QHash<QString, std::multimap<quint64, const ServiceInfo *>> m_children; // in order of adding
};

} // namespace

std::unique_ptr<Reply> replyToStatus(const Group &controller)
{
    const std::unique_ptr<NewsFeed> feed = feedOf(controller);
    if (!feed)
        return controllerHasGone();
    const QJsonObject status = Snapshot(feed->take()).toJson();
    return fixedReply({{{u"type"_s, u"status"_s}, {u"status"_s, status}}, ending()});
}

} // namespace Steward::Control
