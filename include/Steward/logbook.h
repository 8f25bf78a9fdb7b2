#pragma once

#include <Steward/abstractlogbook.h>
#include <Steward/controller.h>

#include <memory>

#if defined(STEWARD_STATIC)
#define STEWARD_LOGBOOK_EXPORT
#elif defined(StewardLogbook_EXPORTS)
#define STEWARD_LOGBOOK_EXPORT Q_DECL_EXPORT
#else
#define STEWARD_LOGBOOK_EXPORT Q_DECL_IMPORT
#endif

namespace Steward {

class LogbookPrivate;

/// Where a Logbook is kept, and how large it may grow.
struct LogbookOptions
{
    /// The SQLite file. If it is missing, it is created, private to its owner, with its folders.
    QString file{};
    /// The file and its companions stay near this size: the oldest routine entries are deleted
    /// first, and failures last.
    /// Anything below 64 KiB counts as 64 KiB.
    qint64 maxBytes = 16 << 20;
};

/// Records what happens to a controller, its services, their children and its checks, in a file
/// that outlasts the process. Link `Steward::Logbook`. docs/logbook.md describes the file.
///
/// \code
/// Steward::Logbook logbook(controller, {.file = dataFolder + "/logbook.sqlite"});
/// return Steward::exec(controller);
/// \endcode
///
/// It works on threads of its own, so it records while the GUI is frozen. An entry outlasts a crash
/// within milliseconds, and a power cut within about a second. If the file cannot be written, the
/// logbook sets error(), logs one warning, keeps the entries in memory and tries again. A damaged
/// file is set aside. One logbook at a time records in a file; another can read it, and takes over
/// when the first has gone.
class STEWARD_LOGBOOK_EXPORT Logbook : public Steward::AbstractLogbook // in full, for qmllint
{
    Q_OBJECT

public:
    /// Follows \a controller from now on. Until that starts, the logbook only reads: it takes no
    /// lock, and creates and records nothing. The start then waits until it has left a trace,
    /// usually for about a millisecond and never for more than 200 ms. If the controller is already
    /// running, its start is recorded as now. Construct it after the application object, on any
    /// thread. The three may be destroyed in any order.
    Logbook(Controller &controller, const LogbookOptions &options, QObject *parent = nullptr);
    /// Writes what is left, and waits a second at most for the disk. If the controller is still
    /// running, the last entry is Interrupted. Questions that are still open then get an empty
    /// answer. Call it on the logbook's thread.
    ~Logbook() override;

    /// Why it is not recording or, failing that, why its latest answer may be incomplete. It is
    /// success until the file has been tried, which is before any future of this logbook finishes.
    /// Safe on any thread.
    Error error() const override;
    /// See AbstractLogbook::entries(). What happened before this call is written first.
    QFuture<QList<LogbookEntry>> entries(const QDateTime &from, const QDateTime &to) const override;
    /// See AbstractLogbook::stateAt(). What happened before this call is written first.
    QFuture<QList<LogbookEntry>> stateAt(const QDateTime &time) const override;

    /// How many runs of the application have ended badly since the last that ended cleanly. Those
    /// are the EndedUncleanly entries, and the Stopped ones that are Unhealthy. Read it before
    /// `start()`, to leave out what keeps bringing the application down.
    ///
    /// Safe on any thread. It blocks while it reads the file, for five seconds at most. If that
    /// cannot be read in time, it gives 0, and error() says why. To tell a crash from a process
    /// that still runs, it tries the file's lock for an instant.
    int crashesInARow() const;

protected:
    /// \cond
    void customEvent(QEvent *event) override;
    /// \endcond

private:
    const std::unique_ptr<LogbookPrivate> d;
};

} // namespace Steward
