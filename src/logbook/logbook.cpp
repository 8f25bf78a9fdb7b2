#include "api/groupref.h"
#include "logbook/answerer.h"
#include "logbook/file/queries.h"
#include "platform/thisprocess.h"
#include "platform/thread.h"

#include <Steward/detail/signalrelay.h>
#include <Steward/logbook.h>

#include <QCoreApplication>
#include <QDir>
#include <QPointer>
#include <QRandomGenerator>
#include <QThread>
#include <QTimer>

using namespace Qt::StringLiterals;

namespace Steward {

using namespace Private;

namespace {

// Under a second, after which exec() would take the wait for a callback that is stuck.
constexpr Duration PatienceWithDisk{900};
// A view that reads at each signal causes a write, and so the next signal. This paces that loop.
constexpr Duration SignalInterval{500};
// For a full file on a slow card, or behind another program's lock.
constexpr Duration PatienceWithCount{5'000};

SteadyTime diskDeadline()
{
    return std::chrono::steady_clock::now() + PatienceWithDisk;
}

std::shared_ptr<LogbookFile> fileOf(const LogbookOptions &options)
{
    return std::make_shared<LogbookFile>(
        options.file.isEmpty() ? QString() : QDir::current().absoluteFilePath(options.file),
        options.maxBytes, qint64(QRandomGenerator::system()->generate64() | 1));
}

// Tells the recorder when the controller's thread takes the stop up, in whichever way the program
// goes on from there. It may be about to exit with no destructors.
void watchForTakingUp(const Controller &controller, const Logbook *logbook,
                      const std::weak_ptr<Recorder> &weak)
{
    const auto noteLast = [captured = Detail::Captured(weak)] {
        if (const auto recorder = captured.copy().lock())
            recorder->noteLastSignOfLife(diskDeadline());
    };
    // Most stops are thus taken up before their end is recorded, which saves a second write.
    const auto noteState = [captured = Detail::Captured(weak)](Controller::State state) {
        if (const auto recorder = captured.copy().lock();
            recorder && state == Controller::State::Stopping) {
            recorder->noteSignOfLife();
        }
    };
    QObject::connect(&controller, &Controller::stateChanged, logbook, noteState,
                     Qt::DirectConnection);
    QObject::connect(&controller, &Controller::stopped, logbook, noteLast, Qt::DirectConnection);
    QObject::connect(&controller, &QObject::destroyed, logbook, noteLast, Qt::DirectConnection);
    // exit() emits no signal, but delivers queued calls.
    controller.done().then([group = Detail::GroupRef::of(&controller), noteLast](const Outcome &) {
        group->use([&](ServiceGroup &owner) {
            QMetaObject::invokeMethod(&owner, noteLast, Qt::QueuedConnection);
        });
    });
}

int countCrashes(Recorder &recorder, LogbookFile &file, Status &status)
{
    Platform::surviveFileSizeLimit(); // a reader replays a journal
    recorder.flush(diskDeadline());
    try {
        Reading reading(file, Reading::Evidence::Lock);
        const int count = Queries::crashesInARow(reading);
        status.noteRead(reading.error());
        return count;
    } catch (const std::bad_alloc &) {
        return 0;
    }
}

} // namespace

// The threads are left behind if the disk holds them up, and may then run while the process exits.
// That is safe because nothing else in this folder uses a static object or a QObject, and because
// they stop calling the application's code: its message handler, and its continuations.
class LogbookPrivate
{
public:
    LogbookPrivate(Logbook *q, const Controller &controller,
                   const std::shared_ptr<LogbookFile> &file)
        : file(file),
          controllersThread(controller.thread()),
          status(
              std::make_shared<Status>(file->name(), [this, q](auto change) { post(q, change); })),
          recorder(std::make_shared<Recorder>(controller, file, status)),
          answerer(std::make_shared<Answerer>(recorder, file, status)),
          pause(new QTimer(q))
    {
    }

    // On another thread. However long the logbook's thread is frozen, two events wait at most.
    void post(Logbook *q, Status::Change change)
    {
        if (!(change == Status::Change::Error ? errorChanged : entriesChanged).exchange(true))
            QCoreApplication::postEvent(q, new QEvent(QEvent::User));
    }

    void announceEntries(Logbook *q)
    {
        if (!pause->isActive() && entriesChanged.exchange(false)) {
            pause->start(SignalInterval);
            Q_EMIT q->entriesChanged();
        }
    }

    // A program with no event loop may stop its controller, and go straight on to ask about that.
    void noteCaller() const
    {
        if (QThread::currentThread() == controllersThread)
            recorder->noteSignOfLife();
    }

    const std::shared_ptr<LogbookFile> file;
    const QThread *const controllersThread; // only ever compared
    std::atomic<bool> entriesChanged = false;
    std::atomic<bool> errorChanged = false;
    const std::shared_ptr<Status> status;
    const std::shared_ptr<Recorder> recorder;
    const std::shared_ptr<Answerer> answerer;
    const std::shared_ptr<const std::function<void()>> noteStart =
        std::make_shared<std::function<void()>>([recorder = recorder] { recorder->noteStart(); });
    std::unique_ptr<Platform::Thread> recording;
    std::unique_ptr<Platform::Thread> answering;
    QTimer *const pause; // runs from one entriesChanged() until the next may come
};

Logbook::Logbook(Controller &controller, const LogbookOptions &options, QObject *parent)
    : AbstractLogbook(parent),
      d(std::make_unique<LogbookPrivate>(this, controller, fileOf(options)))
{
    d->pause->setSingleShot(true);
    d->pause->callOnTimeout(this, [this] { d->announceEntries(this); });
    // Posting an event would wake an event dispatcher that is about to be deleted.
    if (qApp) {
        connect(
            qApp, &QObject::destroyed, this, [status = d->status] { status->dropListener(); },
            Qt::DirectConnection);
    }

    static const char landmark = 0;
    Platform::keepLoaded(&landmark);
    d->answering = Platform::Thread::start([answerer = d->answerer] { answerer->run(); });
    if (d->answering)
        d->recording = Platform::Thread::start([recorder = d->recorder] { recorder->run(); });
    if (!d->recording) {
        d->answerer->close();
        d->recorder->giveUp({Error::Kind::Unavailable, u"the system has no thread to spare"_s});
    }

    Detail::GroupRef::of(&controller)->callBeforeStart(d->noteStart);
    if (controller.state() != Controller::State::NeverStarted)
        d->recorder->noteStart();

    d->noteCaller();
    watchForTakingUp(controller, this, d->recorder);

    // This runs on a helper thread, which exec() and exit() wait for. So the Outcome is kept even
    // if the process ends without destructors.
    if (controller.state() != Controller::State::Stopped) {
        controller.done().then(
            [weak = std::weak_ptr(d->recorder), status = d->status](const Outcome &) {
                if (const auto recorder = weak.lock(); recorder && !recorder->flush(diskDeadline()))
                    status->stopLogging();
            });
    }
}

Logbook::~Logbook()
{
    const SteadyTime deadline = diskDeadline();
    d->status->dropListener();
    d->recorder->close();
    d->answerer->close();
    if (d->recording)
        d->recording->join(deadline);
    if (d->answering)
        d->answering->join(deadline);
    d->status->stopLogging();
    d->answerer->abandonQuestions();
}

Error Logbook::error() const
{
    return d->status->error();
}

QFuture<QList<LogbookEntry>> Logbook::entries(const QDateTime &from, const QDateTime &to) const
{
    d->noteCaller();
    return d->answerer->ask(
        [from, to](Reading &reading) { return Queries::entries(reading, from, to); });
}

QFuture<QList<LogbookEntry>> Logbook::stateAt(const QDateTime &time) const
{
    d->noteCaller();
    return d->answerer->ask([time](Reading &reading) { return Queries::stateAt(reading, time); });
}

// On a thread of its own, so that it waits neither for the disk nor behind other questions.
int Logbook::crashesInARow() const
{
    d->noteCaller();
    const SteadyTime deadline = std::chrono::steady_clock::now() + PatienceWithCount;
    Errand<int> counting([] {});
    counting.begin([recorder = d->recorder, file = d->file, status = d->status] {
        return countCrashes(*recorder, *file, *status);
    });
    const std::optional<int> count = counting.take(deadline);
    if (!count)
        d->status->noteRead({Error::Kind::Timeout, u"the disk did not answer in time"_s});
    return count.value_or(0);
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
