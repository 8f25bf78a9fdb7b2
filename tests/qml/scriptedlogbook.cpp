#include "scriptedlogbook.h"

#include <QMetaEnum>
#include <QPromise>

using namespace Steward;

namespace {

QFuture<QList<LogbookEntry>> answerWith(const QList<LogbookEntry> &entries)
{
    QPromise<QList<LogbookEntry>> promise;
    promise.start();
    promise.addResult(entries);
    promise.finish();
    return promise.future();
}

qint64 hoursInMilliseconds(double hours)
{
    return qRound64(hours * 3'600'000);
}

} // namespace

void ScriptedLogbook::add(double hoursAgo, const QString &kind, const QVariantMap &fields)
{
    const int kindNumber = QMetaEnum::fromType<LogbookEntry::Kind>().keyToValue(qPrintable(kind));
    m_entries.append(
        {.kind = LogbookEntry::Kind(kindNumber),
         .time = m_now.addMSecs(-hoursInMilliseconds(hoursAgo)),
         .service = fields.value("service").toString(),
         .message = fields.value("message").toString(),
         .id = m_entries.size() + 1,
         .count = fields.value("count", 1).toLongLong(),
         .until = m_now.addMSecs(-hoursInMilliseconds(fields.value("until", hoursAgo).toDouble())),
         .uptime = Duration(hoursInMilliseconds(fields.value("uptime").toDouble())),
         .state = ServiceState(fields.value("state").toInt()),
         .health = Health(fields.value("health", int(Health::Ok)).toInt()),
         .causes = fields.value("causes").toStringList(),
         .stack = fields.value("stack").toStringList(),
         .unfinished = fields.value("unfinished").toStringList()});
    Q_EMIT entriesChanged();
}

void ScriptedLogbook::setError(const QString &message)
{
    m_error = message.isEmpty() ? Error() : Error(message);
    Q_EMIT errorChanged();
}

QFuture<QList<LogbookEntry>> ScriptedLogbook::entries(const QDateTime &from,
                                                      const QDateTime &to) const
{
    ++m_reads;
    QList<LogbookEntry> within = m_entries;
    within.removeIf([&](const LogbookEntry &entry) {
        return entry.until < from || (to.isValid() && entry.time > to);
    });
    return answerWith(within);
}

QFuture<QList<LogbookEntry>> ScriptedLogbook::stateAt(const QDateTime &time) const
{
    using Kind = LogbookEntry::Kind;
    QMap<QString, LogbookEntry> latest; // the span's opening has the empty name
    for (const LogbookEntry &entry : m_entries) {
        if (entry.time > time || entry.kind == Kind::ServiceFailed || entry.kind == Kind::Requested)
            continue;
        if (entry.kind == Kind::Started || entry.kind == Kind::Resumed)
            latest = {{QString(), entry}};
        else if (entry.kind == Kind::ServiceChanged || entry.kind == Kind::CheckChanged)
            latest.insert(entry.service, entry);
        else if (entry.kind == Kind::ServiceRemoved)
            latest.remove(entry.service);
        else
            latest.clear();
    }
    return answerWith(latest.values());
}
