#include "history/selection.h"

#include <algorithm>

namespace Steward::Qml {

Selection Selection::at(const HistorySummary &summary, int row, double place, double reach)
{
    const HistorySummary::Row *service = row > 0 ? &summary.rows.at(row - 1) : nullptr;
    const Timeline &timeline = (service ? service->track : summary.application).timeline();
    const std::optional<Timeline::Stretch> outage =
        timeline.troubleNear(int(place * Timeline::SlotCount), int(reach * Timeline::SlotCount));

    Selection selection{.service = service ? service->name : QString(),
                        .isOutage = outage.has_value()};
    const auto startOf = [period = summary.period](int slot) {
        return period.from + (period.to - period.from) * slot / Timeline::SlotCount;
    };
    if (outage && outage->first > 0)
        selection.from = startOf(outage->first);
    if (outage && outage->last < Timeline::SlotCount - 1)
        selection.to = startOf(outage->last + 1);
    return selection;
}

QList<LogbookEntry> Selection::entriesIn(const HistorySummary &summary) const
{
    const QString children = service + u'/';
    const auto covers = [&](const LogbookEntry &entry) {
        return (service.isEmpty() || entry.service == service || entry.service.startsWith(children))
               && (!from || entry.until.toMSecsSinceEpoch() >= *from)
               && (!to || entry.time.toMSecsSinceEpoch() <= *to);
    };
    QList<LogbookEntry> entries;
    std::ranges::copy_if(summary.failures, std::back_inserter(entries), covers);
    const auto requests =
        std::ranges::count(entries, LogbookEntry::Kind::Requested, &LogbookEntry::kind);
    if (isOutage && requests == entries.size()) {
        std::ranges::copy_if(summary.troubles, std::back_inserter(entries), covers);
        std::ranges::inplace_merge(entries, entries.begin() + requests, std::greater(),
                                   &LogbookEntry::id);
    }
    return entries;
}

} // namespace Steward::Qml
