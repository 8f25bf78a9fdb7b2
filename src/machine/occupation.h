#pragma once

#include "machine/time.h"

namespace Steward::Private {

// What a service's thread is executing.
struct Occupation
{
    QString what{}; // "a call to 'modem' (main.cpp:12)"; empty if Steward did not call it
    Duration length{}; // so far
    Instant allowedUntil{}; // an awake time, if it is work to which its caller gave a timeout

    QString whatAndHowLong() const
    {
        return QStringLiteral("%1 for %2 s")
            .arg(what, QString::number(double(length.count()) / 1'000, 'f', 1));
    }

    // For a thread that is taken for hung.
    QString description() const
    {
        return what.isEmpty()
                   ? QStringLiteral("its thread is held up in a slot or an event handler")
                   : QStringLiteral("its thread has been executing ") + whatAndHowLong();
    }
};

} // namespace Steward::Private
