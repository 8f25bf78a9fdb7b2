#pragma once

#include "health/condition.h"

#include <QJsonArray>
#include <QJsonObject>
#include <QMetaEnum>

namespace Steward::Control {

template <class Enum>
QString nameOf(Enum value)
{
    return QString::fromLatin1(QMetaEnum::fromType<Enum>().valueToKey(int(value)));
}

// How something is shown: as well, degraded or unhealthy, or as none of them.
namespace Verdict {
constexpr QLatin1StringView Ok("Ok");
constexpr QLatin1StringView Degraded("Degraded");
constexpr QLatin1StringView Unhealthy("Unhealthy");
constexpr QLatin1StringView Inactive("Inactive");
} // namespace Verdict

constexpr QLatin1StringView verdictOf(Private::Condition condition)
{
    using Private::Condition;
    if (Private::isInactive(condition))
        return Verdict::Inactive;
    if (condition == Condition::Unhealthy || condition == Condition::UnhealthyAndBlocked)
        return Verdict::Unhealthy;
    return condition == Condition::Well || condition == Condition::Done ? Verdict::Ok
                                                                        : Verdict::Degraded;
}

// As in "Running, Degraded". The state alone, where the verdict adds nothing.
inline QString titleOf(ServiceState state, QLatin1StringView verdict)
{
    const bool isUnwell = verdict == Verdict::Degraded || verdict == Verdict::Unhealthy;
    const bool isPlain = !isUnwell || state == ServiceState::Backoff
                         || state == ServiceState::Failed || state == ServiceState::Abandoned;
    return isPlain ? nameOf(state) : nameOf(state) + QLatin1StringView(", ") + verdict;
}

// One thing that happened, in words: a line of `watch` or of `log`.
struct Event
{
    QDateTime time{};
    QString name{}; // empty for the application
    QString verdict{};
    QString title{};
    QString message{};
    QStringList details{}; // the frames of a stack, for one

    QJsonObject toJson() const
    {
        using namespace Qt::StringLiterals;
        return {{u"type"_s, u"event"_s},
                {u"time"_s, time.toMSecsSinceEpoch()},
                {u"name"_s, name},
                {u"verdict"_s, verdict},
                {u"title"_s, title},
                {u"message"_s, message},
                {u"details"_s, QJsonArray::fromStringList(details)}};
    }

    static Event fromJson(const QJsonObject &json)
    {
        return {.time = QDateTime::fromMSecsSinceEpoch(json[u"time"].toInteger()),
                .name = json[u"name"].toString(),
                .verdict = json[u"verdict"].toString(),
                .title = json[u"title"].toString(),
                .message = json[u"message"].toString(),
                .details = json[u"details"].toVariant().toStringList()};
    }
};

} // namespace Steward::Control
