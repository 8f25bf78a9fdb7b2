#pragma once

#include "history/selection.h"

#include <QtCore/QCoreApplication>
#include <QtCore/QVariantMap>

namespace Steward::Qml {

// Puts the rows of the history page into words.
class HistoryWords
{
    Q_DECLARE_TR_FUNCTIONS(HistoryWords)

public:
    // These two have `name`, `summary` and `timeline`.
    static QVariantMap application(const HistorySummary &historySummary);
    static QVariantMap service(const HistorySummary::Row &row);
    // It has `id`, `title`, `when`, `message`, `health`, `neutral` and `sections`. Each section has
    // a `caption` and a `text`, and a folded stack also has its `wholeText`.
    static QVariantMap failure(const LogbookEntry &entry);
    // It has a `caption`, the `row` of its timeline, and for an outage its `start` and `end`, as
    // shares of the timeline's width.
    static QVariantMap selection(const Selection &selection, const HistorySummary &historySummary);
    // Each item has a `name`, and a `timeline` that shows nothing else.
    static QVariantList legend();
    // Labels at equal distances, from the start of the period to its end.
    static QStringList axis(Period period);
};

} // namespace Steward::Qml
