#include "stewardctl/commands.h"

#include <Steward/logbook.h>

#include <QFileInfo>
#include <QLoggingCategory>
#include <QTemporaryDir>

using namespace Qt::StringLiterals;

namespace Steward::Ctl {

namespace {

using Kind = LogbookEntry::Kind;

// Also a hang that was not traced, and a stop that failed, which show only in a change.
bool isFailure(const LogbookEntry &entry)
{
    const bool isUnhealthy = entry.health == Health::Unhealthy;
    switch (entry.kind) {
    case Kind::ServiceFailed:
    case Kind::EndedUncleanly:
        return true;
    case Kind::Stopped:
    case Kind::CheckChanged:
        return isUnhealthy;
    case Kind::ServiceChanged:
        return (isUnhealthy && entry.state == ServiceState::Running)
               || entry.state == ServiceState::Abandoned
               || entry.message.contains(u"ended badly: ");
    default:
        return false;
    }
}

// The verdict, and the title.
std::pair<QString, QString> headOf(const LogbookEntry &entry)
{
    using namespace Control;
    const QLatin1StringView verdict = verdictOf(Private::conditionOf(entry));
    switch (entry.kind) {
    case Kind::ServiceChanged:
        return {verdict, titleOf(entry.state, verdict)};
    case Kind::CheckChanged:
        return {verdict, nameOf(entry.health)};
    case Kind::ServiceFailed:
        return {Verdict::Unhealthy, entry.state == ServiceState::Running   ? u"Hung"_s
                                    : entry.state == ServiceState::Backoff ? u"Failed"_s
                                                                           : u"Failed for good"_s};
    case Kind::ServiceRemoved:
        return {{}, u"Removed"_s};
    case Kind::EndedUncleanly:
        return {Verdict::Unhealthy, u"Ended uncleanly"_s};
    case Kind::Stopped:
        if (isFailure(entry))
            return {Verdict::Unhealthy, u"Ended with a failure"_s};
        [[fallthrough]];
    default:
        return {{}, nameOf(entry.kind)};
    }
}

Control::Event eventOf(const LogbookEntry &entry)
{
    Control::Event event{.time = entry.time,
                         .name = entry.kind == Kind::Stopped ? QString() : entry.service,
                         .message = entry.message,
                         .details = entry.unfinished + entry.stack};
    std::tie(event.verdict, event.title) = headOf(entry);
    if (entry.count > 1) {
        event.title += u" (%1 times, until %2)"_s.arg(entry.count)
                           .arg(entry.until.toLocalTime().toString(u"yyyy-MM-dd HH:mm:ss"));
    }
    return event;
}

QByteArray contentsOf(const QString &path)
{
    QFile file(path);
    return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

// SQLite repairs a file whose writer died in mid-write, even to read it. So such a one is copied to
// `scratch`. A journal that changes meanwhile has a live writer, and SQLite leaves that alone.
QString fileToRead(const QString &file, std::optional<QTemporaryDir> &scratch)
{
    const QByteArray journal = contentsOf(file + u"-journal"_s);
    if (journal.isEmpty() || journal.front() == '\0')
        return file;

    const QString copy = scratch.emplace().filePath(QFileInfo(file).fileName());
    bool isCopied = scratch->isValid();
    for (const QString &suffix : {u".lock"_s, u""_s, u"-journal"_s}) {
        if (isCopied && QFile::exists(file + suffix)) {
            isCopied =
                QFile::copy(file + suffix, copy + suffix)
                && QFile::setPermissions(copy + suffix, QFile::ReadOwner | QFile::WriteOwner);
        }
    }
    if (contentsOf(file + u"-journal"_s) != journal)
        return file;
    if (!isCopied) {
        throw Failure{
            ExitCode::Unreachable,
            u"'%1' needs repair, and no copy can be made for that; set TMPDIR"_s.arg(file)};
    }
    return copy;
}

} // namespace

ExitCode showLog(const Arguments &arguments, const Console &console)
{
    const QFileInfo file(arguments.operand);
    const auto unreadable = [&](const QString &why) {
        return Failure{ExitCode::Unreachable,
                       u"cannot read '%1': %2"_s.arg(arguments.operand, why)};
    };
    if (!file.isFile())
        throw unreadable(file.exists() ? u"it is not a logbook"_s : u"there is no such file"_s);
    if (!file.isReadable())
        throw unreadable(u"no permission; run this as the application's user, or as root"_s);

    // An error is told once, below.
    QLoggingCategory::setFilterRules(u"steward.*=false"_s);
    std::optional<QTemporaryDir> scratch;
    Controller neverStarted; // so the logbook only reads
    const Logbook logbook(neverStarted, {.file = fileToRead(file.canonicalFilePath(), scratch)});
    const QDateTime from = arguments.since
                               ? QDateTime::currentDateTimeUtc().addMSecs(-arguments.since->count())
                               : QDateTime();
    const QList<LogbookEntry> entries = logbook.entries(from, {}).result();

    bool isEmpty = true;
    for (const LogbookEntry &entry : entries) {
        if (entry.count > 0 && (!arguments.failures || isFailure(entry))) {
            console.print(eventOf(entry));
            isEmpty = false;
        }
    }
    if (const Error error = logbook.error())
        throw Failure{ExitCode::Unreachable, error.message()};
    if (isEmpty)
        complain(arguments.failures ? u"no failures"_s : u"no entries"_s);
    return ExitCode::Success;
}

} // namespace Steward::Ctl
