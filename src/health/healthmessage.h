#pragma once

#include <QString>

namespace Steward::Private {

// For a view that shows the health beside the message. The error of a run that failed its probes
// begins with the same word.
inline QString withoutHealthWord(const QString &message)
{
    constexpr QStringView Word = u"unhealthy: ";
    return message.startsWith(Word) ? message.sliced(Word.size()) : message;
}

} // namespace Steward::Private
