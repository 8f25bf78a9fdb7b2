#include "logbook/entries/draft.h"

#include "values/text.h"

#include <Steward/detail/errors.h>

#include <QJsonArray>
#include <QMetaEnum>

using namespace Qt::StringLiterals;

namespace Steward::Private {

namespace {

constexpr qsizetype MostCharactersInList = 8'192;
constexpr qsizetype MostUnfinished = 32;
constexpr QLatin1StringView OtherNumbers(" (and others with different numbers)");

// A list that is too long loses its middle, because the last item may be the root cause.
QStringList boundedList(const QStringList &texts)
{
    QStringList kept;
    qsizetype characters = 0;
    for (const QString &text : texts) {
        const qsizetype between = texts.size() - kept.size() - 1;
        if (characters >= MostCharactersInList && between > 0)
            return kept << u"(%1 left out)"_s.arg(between) << Detail::shortened(texts.back());
        characters += kept.emplace_back(Detail::shortened(text)).size();
    }
    return kept;
}

void describeError(Draft &draft, const Error &error)
{
    draft.entry.errorKind = error.kind();
    draft.entry.causes = boundedList(error.chain());
    if (error.exception() || Detail::hasStack(error))
        draft.thrown = error;
}

QString triggerOf(const Outcome &outcome)
{
    switch (outcome.cause) {
    case Outcome::Cause::Stop:
        break;
    case Outcome::Cause::Signal:
        return u"stopped by signal %1"_s.arg(outcome.signalNumber);
    case Outcome::Cause::Parent:
        return u"stopped by its parent"_s;
    case Outcome::Cause::Quit:
        return u"the application quit"_s;
    case Outcome::Cause::GaveUp:
        return outcome.service + u" gave up"_s;
    case Outcome::Cause::Completed:
        return outcome.service + u" completed"_s;
    }
    return u"stopped on request"_s;
}

QString summaryOf(const Outcome &outcome)
{
    QString summary = triggerOf(outcome);
    if (outcome.error)
        summary += u": "_s + outcome.error.message();
    if (outcome.interrupted)
        summary += u"; its jobs were not done"_s;
    if (!outcome.isComplete())
        summary += u"; %1 left unfinished"_s.arg(outcome.unfinished.size());
    return summary;
}

QJsonObject toJson(const Outcome &outcome)
{
    QJsonArray unfinished;
    for (const UnfinishedService &left : outcome.unfinished.mid(0, MostUnfinished)) {
        unfinished.append(QJsonObject{{u"service"_s, Detail::shortened(left.service)},
                                      {u"abandoned"_s, left.abandoned},
                                      {u"error"_s, Detail::shortened(left.error.message())}});
    }
    const char *cause = QMetaEnum::fromType<Outcome::Cause>().valueToKey(int(outcome.cause));
    return {{u"cause"_s, QLatin1StringView(cause)},
            {u"signal"_s, outcome.signalNumber},
            {u"interrupted"_s, outcome.interrupted},
            {u"unfinished"_s, unfinished}};
}

} // namespace

Draft Draft::of(LogbookEntry::Kind kind, const QDateTime &time, const QString &service,
                const QString &message)
{
    return {{.kind = kind,
             .time = time,
             .service = Detail::shortened(service),
             .message = Detail::shortened(message),
             .until = time}};
}

Draft Draft::of(const ServiceEvent &failure, const QDateTime &time)
{
    Draft draft =
        of(LogbookEntry::Kind::ServiceFailed, time, failure.service, failure.error.message());
    const bool isRetried = failure.kind == ServiceEvent::Kind::Retrying;
    draft.entry.state = isRetried ? ServiceState::Backoff : ServiceState::Failed;
    draft.entry.health = Health::Unhealthy;
    describeError(draft, failure.error);
    return draft;
}

Draft Draft::of(const News::Hang &hang, const QDateTime &time)
{
    Draft draft = of(LogbookEntry::Kind::ServiceFailed, time, hang.service, hang.message);
    draft.entry.state = ServiceState::Running;
    draft.entry.health = Health::Unhealthy;
    describeError(draft, {Error::Kind::Unhealthy, hang.message});
    draft.setStack(hang.stack);
    return draft;
}

Draft Draft::of(const Outcome &outcome, const QDateTime &time)
{
    Draft draft = of(LogbookEntry::Kind::Stopped, time, outcome.service, summaryOf(outcome));
    draft.entry.health = outcome.error || !outcome.isComplete() ? Health::Unhealthy : Health::Ok;
    draft.outcome = toJson(outcome);
    describeError(draft, outcome.error);
    return draft;
}

bool Draft::isRoutine() const
{
    using Kind = LogbookEntry::Kind;
    return entry.kind != Kind::ServiceFailed && entry.kind != Kind::EndedUncleanly
           && !(entry.kind == Kind::Stopped && entry.health == Health::Unhealthy);
}

qint64 Draft::bytes() const
{
    constexpr qint64 Fixed = 64;
    qint64 bytes = Fixed + entry.service.size() + entry.message.size();
    for (const QString &cause : entry.causes)
        bytes += cause.size();
    for (const QString &frame : entry.stack)
        bytes += frame.size();
    return bytes;
}

bool Draft::setStack(const QStringList &frames)
{
    entry.stack = boundedList(frames);
    return !entry.stack.isEmpty();
}

QString gistOf(const QString &message)
{
    QString gist = message;
    if (gist.endsWith(OtherNumbers))
        gist.chop(OtherNumbers.size());
    return gist.removeIf([](QChar character) { return character.isDigit(); });
}

QString withOtherNumbers(const QString &message)
{
    return message.endsWith(OtherNumbers) ? message : QString(message + OtherNumbers);
}

} // namespace Steward::Private
