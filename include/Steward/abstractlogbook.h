#pragma once

#include <Steward/logbookentry.h>

#include <QtCore/QFuture>
#include <QtCore/QObject>

namespace Steward {

/// What a view needs from a Logbook. It is part of Core, so a view does not have to link SQLite.
///
/// The functions are safe on any thread and return at once. Their futures need no event loop, and
/// always give a result: an empty list if nothing can be read. An invalid date means no limit.
/// Signals are emitted from the event loop of the logbook's thread.
class STEWARD_CORE_EXPORT AbstractLogbook : public QObject
{
    Q_OBJECT
    /// Why it is not recording or cannot read everything, or success.
    Q_PROPERTY(Steward::Error error READ error NOTIFY errorChanged)

public:
    /// Emits nothing.
    ~AbstractLogbook() override;

    /// Why it is not recording or cannot read everything, or success. During an error, the time
    /// since the last entry is unknown.
    virtual Error error() const = 0;

    /// The entries from \a from to \a to inclusive, in the order in which they happened. A folded
    /// entry is included if any part of it is in that range.
    virtual QFuture<QList<LogbookEntry>> entries(const QDateTime &from,
                                                 const QDateTime &to) const = 0;

    /// How things stood at \a time, which is where a timeline begins: the Started or Resumed entry
    /// that opened the recorded span, and then the latest ServiceChanged or CheckChanged entry of
    /// each service and check that existed. It is empty if that moment was not recorded.
    ///
    /// entries() from the same moment may give some of these again, with the same `id`.
    virtual QFuture<QList<LogbookEntry>> stateAt(const QDateTime &time) const = 0;

Q_SIGNALS:
    /// Entries were added, or folded ones have grown. It comes a few times a second at most.
    void entriesChanged();
    /// error() changed.
    void errorChanged();

protected:
    /// For Logbook, or for a source of entries of your own.
    explicit AbstractLogbook(QObject *parent = nullptr);
};

} // namespace Steward
