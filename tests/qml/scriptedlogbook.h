#pragma once

#include <Steward/AbstractLogbook>

#include <QVariantMap>
#include <QtQml/qqmlregistration.h>

// A logbook whose past is written by the test. It needs no Qt SQL, and neither may the page.
class ScriptedLogbook : public Steward::AbstractLogbook
{
    Q_OBJECT
    QML_ELEMENT
    // How often entries() was called.
    Q_PROPERTY(int reads READ reads NOTIFY entriesChanged)

public:
    // `fields` are properties of LogbookEntry, but `until` is in hours ago and `uptime` in hours.
    Q_INVOKABLE void add(double hoursAgo, const QString &kind, const QVariantMap &fields = {});
    Q_INVOKABLE void setError(const QString &message);

    int reads() const { return m_reads; }
    Steward::Error error() const override { return m_error; }
    QFuture<QList<Steward::LogbookEntry>> entries(const QDateTime &from,
                                                  const QDateTime &to) const override;
    QFuture<QList<Steward::LogbookEntry>> stateAt(const QDateTime &time) const override;

private:
    QDateTime m_now = QDateTime::currentDateTimeUtc();
    QList<Steward::LogbookEntry> m_entries;
    Steward::Error m_error;
    mutable int m_reads = 0;
};
