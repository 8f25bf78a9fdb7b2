#include "history/historywords.h"

#include "controls/healthwords.h"
#include "health/condition.h"
#include "history/frames.h"

#include <QtCore/QLocale>

#include <algorithm>
#include <cmath>

using namespace Qt::StringLiterals;

namespace Steward::Qml {

namespace {

QString dateAndTime(const QDateTime &time)
{
    return QLocale().toString(time.toLocalTime(), HistoryWords::tr("ddd d MMM, HH:mm:ss"));
}

QString dayAndMinute(qint64 time)
{
    return QLocale().toString(QDateTime::fromMSecsSinceEpoch(time), HistoryWords::tr("ddd HH:mm"));
}

// Qt's plural forms need a translation even for English, and take no more than an int.
QString counted(qint64 count, const QString &one, const QString &several)
{
    if (count == 0)
        return {};
    return count == 1 ? one : several.arg(QLocale().toString(count));
}

// It rounds down, so that 100% means no outage at all.
QString percentage(double share)
{
    return QLocale().toString(std::floor(share * 10'000 + 1e-9) / 100, 'g', 4);
}

QString asLines(QStringList texts)
{
    for (QString &text : texts)
        text = HealthWords::shortened(text);
    return texts.join(u'\n');
}

QString titleOf(const LogbookEntry &entry)
{
    switch (entry.kind) {
    case LogbookEntry::Kind::EndedUncleanly:
        return HistoryWords::tr("The application ended uncleanly");
    case LogbookEntry::Kind::Stopped:
        return HistoryWords::tr("The application ended with a failure");
    case LogbookEntry::Kind::Requested:
        return HealthWords::join({entry.service, HistoryWords::tr("Operator's request")});
    default:
        return isHang(entry) ? HealthWords::join({entry.service, HistoryWords::tr("Hang")})
                             : entry.service;
    }
}

// A stack with none of the application's frames has nothing to fold down to.
QVariantMap stackSection(const LogbookEntry &entry)
{
    const QStringList own = applicationFrames(entry.stack);
    const bool folds = !own.isEmpty() && own != entry.stack;
    return {{u"caption"_s,
             isHang(entry) ? HistoryWords::tr("Where it hung") : HistoryWords::tr("Stack")},
            {u"text"_s, asLines(folds ? own : entry.stack)},
            {u"wholeText"_s, folds ? asLines(entry.stack) : QString()}};
}

} // namespace

QVariantMap HistoryWords::application(const HistorySummary &historySummary)
{
    const QString summary = HealthWords::join(
        {counted(historySummary.starts, tr("1 start"), tr("%1 starts")),
         counted(historySummary.uncleanEnds, tr("1 unclean end"), tr("%1 unclean ends")),
         counted(historySummary.failedEnds, tr("1 failed end"), tr("%1 failed ends"))});
    return {{u"name"_s, tr("Application")},
            {u"summary"_s, summary},
            {u"timeline"_s, QVariant::fromValue(historySummary.application.timeline())}};
}

QVariantMap HistoryWords::service(const HistorySummary::Row &row)
{
    const std::optional<double> availability = row.track.availability();
    const QString summary = HealthWords::join(
        {counted(row.track.failures(), tr("1 failure"), tr("%1 failures")),
         counted(row.track.hangs(), tr("1 hang"), tr("%1 hangs")),
         availability ? tr("%1% available").arg(percentage(*availability)) : tr("Not in use")});
    return {{u"name"_s, HealthWords::shortened(row.name)},
            {u"summary"_s, summary},
            {u"timeline"_s, QVariant::fromValue(row.track.timeline())}};
}

QVariantMap HistoryWords::failure(const LogbookEntry &entry)
{
    const bool isUnclean = entry.kind == LogbookEntry::Kind::EndedUncleanly;
    const bool isChange = entry.kind == LogbookEntry::Kind::ServiceChanged
                          || entry.kind == LogbookEntry::Kind::CheckChanged;
    const bool isNeutral = isChange ? Private::isInactive(Private::conditionOf(entry))
                                    : entry.kind == LogbookEntry::Kind::Requested;
    const QString times =
        entry.count > 1 ? tr("%1 times").arg(QLocale().toString(entry.count)) : QString();

    QVariantList sections;
    const auto addSection = [&sections](const QString &caption, const QStringList &lines) {
        if (!lines.isEmpty())
            sections.append(QVariantMap{{u"caption"_s, caption}, {u"text"_s, asLines(lines)}});
    };
    if (entry.kind != LogbookEntry::Kind::ServiceFailed || isHang(entry) || entry.causes.isEmpty())
        addSection(tr("What happened"), {entry.message});
    if (entry.count > 1) {
        addSection(tr("Repeated"),
                   {tr("%1, from %2 to %3")
                        .arg(times, dateAndTime(entry.time), dateAndTime(entry.until))});
    } else if (isUnclean) {
        addSection(tr("Last known to be alive"), {dateAndTime(entry.time)});
    }
    if (!isHang(entry))
        addSection(tr("Causes"), entry.causes);
    addSection(tr("Left unfinished"), entry.unfinished);
    if (!entry.stack.isEmpty())
        sections.append(stackSection(entry));

    constexpr qsizetype LongerThanAnyRow = 400;
    return {{u"id"_s, entry.id},
            {u"title"_s, HealthWords::shortened(titleOf(entry))},
            {u"health"_s, int(isChange ? entry.health : Health::Unhealthy)},
            {u"neutral"_s, isNeutral},
            {u"when"_s, HealthWords::join({times, dateAndTime(entry.time)})},
            {u"message"_s, entry.message.left(LongerThanAnyRow).simplified()},
            {u"sections"_s, sections}};
}

QVariantMap HistoryWords::selection(const Selection &selection,
                                    const HistorySummary &historySummary)
{
    const auto &rows = historySummary.rows;
    const auto row = std::ranges::find(rows, selection.service, &HistorySummary::Row::name);
    const int place = row == rows.end() ? -1 : int(row - rows.begin()) + 1;
    const QString name = selection.service.isEmpty() ? tr("Application") : selection.service;
    QVariantMap words{{u"row"_s, selection.service.isEmpty() ? 0 : place},
                      {u"caption"_s, HealthWords::shortened(name)}};
    if (!selection.isOutage)
        return words;

    const Period period = historySummary.period;
    const auto shareOf = [period](qint64 time) {
        return std::clamp(double(time - period.from) / double(period.to - period.from), 0.0, 1.0);
    };
    const qint64 from = selection.from.value_or(period.from);
    const QString times = selection.to
                              ? tr("%1 to %2").arg(dayAndMinute(from), dayAndMinute(*selection.to))
                              : tr("since %1").arg(dayAndMinute(from));
    words.insert(u"caption"_s, HealthWords::join({name, times}));
    words.insert(u"start"_s, shareOf(from));
    words.insert(u"end"_s, shareOf(selection.to.value_or(period.to)));
    return words;
}

QVariantList HistoryWords::legend()
{
    using Level = Timeline::Level;
    const auto item = [](const QString &name, std::optional<Level> level) {
        constexpr int Middle = Timeline::SlotCount / 2;
        Timeline timeline;
        if (level == Level::Restart) {
            timeline.add(*level, {Middle, Middle});
            timeline.add(Level::Healthy, {Middle, Timeline::SlotCount - 1});
        } else if (level) {
            timeline.add(*level, {0, Timeline::SlotCount - 1});
        }
        return QVariantMap{{u"name"_s, name}, {u"timeline"_s, QVariant::fromValue(timeline)}};
    };
    return {item(tr("Healthy"), Level::Healthy),
            item(tr("Degraded"), Level::Degraded),
            item(tr("Up and down"), Level::Unstable),
            item(tr("Down"), Level::Down),
            item(tr("Waiting"), Level::Waiting),
            item(tr("Starting"), Level::Starting),
            item(tr("Off"), Level::Off),
            item(tr("Unknown"), std::nullopt),
            item(tr("Application started"), Level::Restart)};
}

QStringList HistoryWords::axis(Period period)
{
    constexpr int Parts = 4;
    QStringList labels;
    for (int part = 0; part < Parts; ++part)
        labels.append(dayAndMinute(period.from + (period.to - period.from) * part / Parts));
    return labels << tr("Now");
}

} // namespace Steward::Qml
