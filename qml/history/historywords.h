#pragma once

#include "history/historysummary.h"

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
    // It has `id`, `title`, `when`, `message`, and `sections`, each with a `caption` and a `text`.
    static QVariantMap failure(const LogbookEntry &entry);
    // Each item has a `name`, and a `timeline` that shows nothing else.
    static QVariantList legend();
    // Labels at equal distances, from the start of the period to its end.
    static QStringList axis(Period period);
};

} // namespace Steward::Qml
