#include "logbook/answerer.h"
#include "logbook/queries.h"
#include "platform/thread.h"

#include <Steward/logbook.h>

#include <QCoreApplication>
#include <QPointer>
#include <QTimer>

using namespace Qt::StringLiterals;

namespace Steward {

using namespace Private;

namespace {

// Under a second, after which exec() would take the wait for a callback that is stuck.
constexpr Duration PatienceWithDisk{900};
// A view that reads at each signal causes a write, and so the next signal. This paces that loop.
constexpr Duration SignalInterval{500};

SteadyTime diskDeadline()
{
    return std::chrono::steady_clock::now() + PatienceWithDisk;
}

} // namespace

class LogbookPrivate
{
public:
    LogbookPrivate(Logbook *q, const Controller &controller, const LogbookOptions &options)
        : recorder(std::make_shared<Recorder>(controller, options,
                                              [this, q](auto change) { post(q, change); })),
          pause(new QTimer(q))
    {
    }

    // On the recording thread. However long the logbook's thread is frozen, two events wait at
    // most.
    void post(Logbook *q, Recorder::Change change)
    {
        if (!(change == Recorder::Change::Error ? errorChanged : entriesChanged).exchange(true))
            QCoreApplication::postEvent(q, new QEvent(QEvent::User));
    }

    void announceEntries(Logbook *q)
    {
        if (!pause->isActive() && entriesChanged.exchange(false)) {
            pause->start(SignalInterval);
            Q_EMIT q->entriesChanged();
        }
    }

    std::atomic<bool> entriesChanged = false;
    std::atomic<bool> errorChanged = false;
    const std::shared_ptr<Recorder> recorder;
    const std::shared_ptr<Answerer> answerer = std::make_shared<Answerer>(recorder);
    // Left behind if they do not end in time, as when the disk hangs.
    std::unique_ptr<Platform::Thread> recording;
    std::unique_ptr<Platform::Thread> answering;
    QTimer *const pause; // runs from one entriesChanged() until the next may come
};

Logbook::Logbook(Controller &controller, const LogbookOptions &options, QObject *parent)
    : AbstractLogbook(parent),
      d(std::make_unique<LogbookPrivate>(this, controller, options))
{
    d->pause->setSingleShot(true);
    d->pause->callOnTimeout(this, [this] { d->announceEntries(this); });
    d->answering = Platform::Thread::start([answerer = d->answerer] { answerer->run(); });
    if (d->answering)
        d->recording = Platform::Thread::start([recorder = d->recorder] { recorder->run(); });
    if (!d->recording) {
        d->answerer->close();
        d->recorder->giveUp({Error::Kind::Unavailable, u"the system has no thread to spare"_s});
    }

    // This runs on a helper thread, which exec() and exit() wait for. So the Outcome is on disk
    // even if the process ends without destructors.
    if (controller.state() != Controller::State::Stopped) {
        controller.done().then([weak = std::weak_ptr(d->recorder)](const Outcome &) {
            if (const std::shared_ptr<Recorder> recorder = weak.lock())
                recorder->flush(diskDeadline());
        });
    }
}

Logbook::~Logbook()
{
    const SteadyTime deadline = diskDeadline();
    d->recorder->close();
    d->answerer->close();
    if (d->recording)
        d->recording->join(deadline);
    if (d->answering)
        d->answering->join(deadline);
}

Error Logbook::error() const
{
    return d->recorder->error();
}

QFuture<QList<LogbookEntry>> Logbook::entries(const QDateTime &from, const QDateTime &to) const
{
    return d->answerer->ask([from, to](Store &store) { return Queries::entries(store, from, to); });
}

QFuture<QList<LogbookEntry>> Logbook::stateAt(const QDateTime &time) const
{
    return d->answerer->ask([time](Store &store) { return Queries::stateAt(store, time); });
}

void Logbook::customEvent(QEvent *)
{
    // A slot may delete the logbook.
    const QPointer alive(this);
    if (d->errorChanged.exchange(false))
        Q_EMIT errorChanged();
    if (alive)
        d->announceEntries(this);
}

} // namespace Steward
