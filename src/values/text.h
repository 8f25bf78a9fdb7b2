#pragma once

#include <QtCore/QString>

namespace Steward::Detail {

// As much of one text as a log or a view shows: at most 4,096 characters, with the remark.
inline QString shortened(const QString &text)
{
    constexpr qsizetype Longest = 4096;
    if (text.size() <= Longest)
        return text;

    const QLatin1StringView remark("... (the rest was cut)");
    qsizetype kept = Longest - remark.size();
    if (text.at(kept - 1).isHighSurrogate())
        --kept;
    return text.first(kept) + remark;
}

} // namespace Steward::Detail
