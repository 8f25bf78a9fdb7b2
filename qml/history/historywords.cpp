#include "history/historywords.h"

#include "controls/healthwords.h"

#include <QtCore/QLocale>

#include <cmath>

using namespace Qt::StringLiterals;

namespace Steward::Qml {

namespace {

QString dateAndTime(const QDateTime &time)
{
    return QLocale().toString(time.toLocalTime(), HistoryWords::tr("ddd d MMM, HH:mm:ss"));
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

} // namespace

QVariantMap HistoryWords::application(const HistorySummary &historySummary)
{
    const QString summary = HealthWords::join(
        {counted(historySummary.starts, tr("1 start"), tr("%1 starts")),
         counted(historySummary.uncleanEnds, tr("1 unclean end"), tr("%1 unclean ends"))});
    return {{u"name"_s, tr("Application")},
            {u"summary"_s, summary},
            {u"timeline"_s, QVariant::fromValue(historySummary.application.timeline())}};
}

QVariantMap HistoryWords::service(const HistorySummary::Row &row)
{
    const std::optional<double> availability = row.track.availability();
    const QString summary = HealthWords::join(
        {counted(row.track.failures(), tr("1 failure"), tr("%1 failures")),
         availability ? tr("%1% available").arg(percentage(*availability)) : tr("Not in use")});
    return {{u"name"_s, HealthWords::shortened(row.name)},
            {u"summary"_s, summary},
            {u"timeline"_s, QVariant::fromValue(row.track.timeline())}};
}

QVariantMap HistoryWords::failure(const LogbookEntry &entry)
{
    const bool isUnclean = entry.kind == LogbookEntry::Kind::EndedUncleanly;
    QString title = entry.service;
    if (entry.kind != LogbookEntry::Kind::ServiceFailed)
        title = isUnclean ? tr("The application ended uncleanly") : tr("The application stopped");
    const QString times =
        entry.count > 1 ? tr("%1 times").arg(QLocale().toString(entry.count)) : QString();

    QVariantList sections;
    const auto addSection = [&sections](const QString &caption, const QStringList &lines) {
        if (!lines.isEmpty())
            sections.append(QVariantMap{{u"caption"_s, caption}, {u"text"_s, asLines(lines)}});
    };
    if (entry.kind != LogbookEntry::Kind::ServiceFailed || entry.causes.isEmpty())
        addSection(tr("What happened"), {entry.message});
    if (entry.count > 1) {
        addSection(tr("Repeated"),
                   {tr("%1, from %2 to %3")
                        .arg(times, dateAndTime(entry.time), dateAndTime(entry.until))});
    } else if (isUnclean) {
        addSection(tr("Last known to be alive"), {dateAndTime(entry.time)});
    }
    addSection(tr("Causes"), entry.causes);
    addSection(tr("Left unfinished"), entry.unfinished);
    addSection(tr("Stack"), entry.stack);

    constexpr qsizetype LongerThanAnyRow = 400;
    return {{u"id"_s, entry.id},
            {u"title"_s, HealthWords::shortened(title)},
            {u"when"_s, HealthWords::join({times, dateAndTime(entry.time)})},
            {u"message"_s, entry.message.left(LongerThanAnyRow).simplified()},
            {u"sections"_s, sections}};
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
            item(tr("Starting or waiting"), Level::Starting),
            item(tr("Off"), Level::Off),
            item(tr("Unknown"), std::nullopt),
            item(tr("Application started"), Level::Restart)};
}

QStringList HistoryWords::axis(Period period)
{
    constexpr int Parts = 4;
    QStringList labels;
    for (int part = 0; part < Parts; ++part) {
        const qint64 time = period.from + (period.to - period.from) * part / Parts;
        labels.append(QLocale().toString(QDateTime::fromMSecsSinceEpoch(time), tr("ddd HH:mm")));
    }
    return labels << tr("Now");
}

} // namespace Steward::Qml
