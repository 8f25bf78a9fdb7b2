#pragma once

#include <Steward/logbookentry.h>
#include <Steward/newsfeed.h>
#include <Steward/outcome.h>
#include <Steward/serviceevent.h>

#include <QJsonObject>

namespace Steward::Private {

using SteadyTime = std::chrono::steady_clock::time_point;

// One moment on both clocks. Entries show the first, and every interval is measured on the second.
struct Moment
{
    QDateTime wall{};
    SteadyTime steady{};

    static Moment now()
    {
        return {QDateTime::currentDateTimeUtc(), std::chrono::steady_clock::now()};
    }
};

// The longest time that one folded entry stands for, so that a timeline keeps some detail.
inline constexpr Duration LongestFold = std::chrono::hours(1);

// Of the Interrupted with which a logbook leaves a controller that runs on. Readers know it by
// this.
inline constexpr QLatin1StringView ClosingMessage("the logbook was closed");

// An entry on its way to the file. Its `id` counts from 1 in this process, and its texts are of
// bounded length.
struct Draft
{
    // In `outcome`, while the controller's thread has yet to take the stop up.
    static constexpr QLatin1StringView ProvisionalKey{"unheeded"};

    LogbookEntry entry{};
    QJsonObject outcome{}; // for Stopped
    Error thrown{}; // until its stack has been looked up
    quint64 revision = 0; // rises with each change
    quint64 turn = 0; // its place in the backlog, if it is there
    // How much of a folded entry is in the file.
    qint64 writtenCount = 0;
    Duration writtenUptime{};
    bool isWrittenAsRemoval = false;

    static Draft of(LogbookEntry::Kind kind, const QDateTime &time, const QString &service = {},
                    const QString &message = {});
    static Draft of(const ServiceEvent &failure, const QDateTime &time);
    static Draft of(const News::Hang &hang, const QDateTime &time);
    static Draft of(const Outcome &outcome, const QDateTime &time);

    // As Format::IsRoutine.
    bool isRoutine() const;
    bool isProvisional() const { return outcome.contains(ProvisionalKey); }
    // Roughly what it takes in the file.
    qint64 bytes() const;
    // Returns whether there are any frames.
    bool setStack(const QStringList &frames);
};

// What is left of a message without its numbers, which often differ from one attempt to the next.
QString gistOf(const QString &message);
// The message of an entry that also stands for others of the same gist.
QString withOtherNumbers(const QString &message);

} // namespace Steward::Private
