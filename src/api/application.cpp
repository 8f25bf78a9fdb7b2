#include "api/application.h"

#include "api/waiting.h"
#include "platform/sessionend.h"
#include "platform/thisprocess.h"
#include "platform/thread.h"
#include "runtime/events/deliveryqueue.h"
#include "runtime/run/callbackscope.h"
#include "runtime/threads/realtime.h"
#include "values/text.h"

#include <QCoreApplication>

#include <cstdio>
#include <cstdlib>
#include <iostream>

namespace Steward::Private {

namespace {

// How long a callback that has just returned gets for its cleanup.
constexpr Duration GraceForCleanup{250};
constexpr Duration OutstandingRecheck{1};
// More than all the waits that may follow a shutdown: for helpers, for the log and for cleanup.
constexpr Duration LongestAftermath{7'000};

struct Registry
{
    struct Entry
    {
        std::weak_ptr<Engine> engine;
        bool stopsAtQuit;
    };

    std::mutex mutex;
    std::vector<Entry> entries; // mutex
    bool hasRoutine = false; // mutex
    std::atomic<qint64> process = 0; // a forked child has the engines, but none of their threads
};

std::atomic<const ExitGuard *> innermostGuard = nullptr; // changed on the main thread alone

// Never destroyed, as the application object may itself be a static.
Registry &registry()
{
    static auto *const instance = new Registry;
    return *instance;
}

enum class Which { All, ThoseThatStopAtQuit };

std::vector<std::shared_ptr<Engine>> startedEngines(Which which = Which::All)
{
    std::vector<std::shared_ptr<Engine>> engines;
    const std::lock_guard lock(registry().mutex);
    for (const Registry::Entry &entry : registry().entries) {
        if (auto engine = which == Which::All || entry.stopsAtQuit ? entry.engine.lock() : nullptr)
            engines.push_back(std::move(engine));
    }
    return engines;
}

void stopAll(void (*wait)(Engine &), Which which = Which::All)
{
    const std::vector<std::shared_ptr<Engine>> engines = startedEngines(which);
    // Controllers first, so that a Supervisor inside one stops at its turn.
    for (const GroupSpec::Kind kind : {GroupSpec::Kind::Controller, GroupSpec::Kind::Supervisor}) {
        const auto isOfKind = [kind](const Machine &machine) {
            return machine.spec().kind == kind;
        };
        for (const std::shared_ptr<Engine> &engine : engines) {
            if (engine->read(isOfKind))
                engine->stop({.cause = Outcome::Cause::Quit});
        }
        for (const std::shared_ptr<Engine> &engine : engines) {
            if (engine->read(isOfKind))
                wait(*engine);
        }
    }
}

// Qt calls exit() when the display server has gone, and would do so again if asked for its events.
// So this delivers queued calls alone.
void waitWithoutEventLoop(Engine &engine)
{
    const auto deliverCalls = [] { QCoreApplication::sendPostedEvents(nullptr, QEvent::MetaCall); };
    serveUntilStopped(engine, deliverCalls);
    awaitHelpers(engine);
    deliverCalls();
}

void waitWithHelpers(Engine &engine)
{
    if (waitForStopped(engine))
        awaitHelpers(engine);
}

void stopAtDestruction()
{
    {
        const std::lock_guard lock(registry().mutex);
        registry().hasRoutine = false;
    }
    stopAll(waitWithHelpers);
}

// A thread that is blocked on a stream holds its lock, even if it only reads the standard input. So
// another thread flushes them, and may be left behind.
void flushStandardStreams()
{
    const auto flushOutputOnce = [hasBegun = std::make_shared<std::atomic<bool>>(false)] {
        if (hasBegun->exchange(true))
            return;
        std::cout.flush();
        std::clog.flush();
        std::fflush(stdout);
    };
    const auto flushAll = [flushOutputOnce] {
        flushOutputOnce();
        std::fflush(nullptr);
    };
    if (const std::unique_ptr<Platform::Thread> flusher = Platform::Thread::start(flushAll))
        flusher->join(realNow() + HelperPatience);
    flushOutputOnce(); // if that thread has not got going
}

bool isOnMainThread()
{
    return qApp && QThread::currentThread() == qApp->thread();
}

Duration longestTimeToStopAll()
{
    const auto budgetOf = [](const Machine &machine) { return machine.spec().shutdownTimeout; };
    Instant end = Instant() + LongestAftermath;
    for (const std::shared_ptr<Engine> &engine : startedEngines())
        end = after(end, engine->read(budgetOf));
    return std::chrono::floor<Duration>(end.time_since_epoch());
}

// On Windows, no other thread could make these statics during exit().
void prepareLogging()
{
    lcController();
    lcService();
    qFormatLogMessage(QtWarningMsg, {}, {});
}

void leaveEnginesBehind()
{
    for (const std::shared_ptr<Engine> &engine : startedEngines())
        engine->leaveBehind();
}

void stopAtExit()
{
    if (registry().process != QCoreApplication::applicationPid())
        return;
    // The application object's destructor has stopped them.
    if (!qApp)
        return leaveEnginesBehind();
    if (!isOnMainThread())
        return;
    CallbackScope::neverReturn();
    Platform::workInsideExit(longestTimeToStopAll(), [] {
        stopAll(waitWithoutEventLoop);
        if (const ExitGuard *guard = innermostGuard)
            guard->exitIfStuck(EXIT_FAILURE);
        leaveEnginesBehind();
    });
}

// The process is killed as soon as this returns, so it does all that exec() and the destructors
// would have waited for.
void stopAtEndOfSession()
{
    // A callback may be running the event loop that brought the news, as for a dialog. Its service
    // can stop only if nothing returns to it.
    const bool isInCallback = CallbackScope::isInsideAny();
    CallbackScope::neverReturn();
    stopAll(waitWithHelpers);
    QCoreApplication::sendPostedEvents(); // what those helpers have queued
    flushStandardStreams();
    if (isInCallback)
        Platform::exitWithFailure(EXIT_FAILURE);
}

void prepareMainThread()
{
    if (!isOnMainThread())
        return;
    Platform::callAtExit(stopAtExit);
    GuardedLocks::letThisThreadGoFirst();
}
// An earlier application object has taken the events of this thread's queue with it.
void prepareApplication()
{
    if (isOnMainThread())
        DeliveryQueue::forgetThisThread();
    prepareMainThread();
}

Q_COREAPP_STARTUP_FUNCTION(prepareApplication)

void stopAfterControllers()
{
    if (isOnMainThread() && !CallbackScope::isInsideAny()) {
        stopThoseThatStopAtQuit();
        return;
    }
    // This thread cannot wait for them. Deferred deletion is the last thing that the main loop
    // does.
    auto *messenger = new QObject;
    QObject::connect(messenger, &QObject::destroyed, [] { stopThoseThatStopAtQuit(); });
    messenger->moveToThread(qApp->thread());
    messenger->deleteLater();
}

QStringList awaitOutstandingWork()
{
    const std::vector<std::shared_ptr<Engine>> engines = startedEngines();
    for (const std::shared_ptr<Engine> &engine : engines)
        engine->endAbandonedWaits();

    const Instant graceEnds = realNow() + GraceForCleanup;
    while (!OutstandingWork::names().isEmpty()
           && (realNow() < graceEnds || OutstandingWork::isAnyExpected(realNow()))) {
        for (const std::shared_ptr<Engine> &engine : engines) {
            if (engine->state() == GroupState::Stopped)
                engine->serveCurrentThread();
        }
        std::this_thread::sleep_for(OutstandingRecheck);
    }
    return OutstandingWork::names();
}

void announceHardExit(const QStringList &stuck)
{
    QString text;
    QDebug(&text).nospace() << "Exiting without destructors, as these are still running: "
                            << Detail::shortened(stuck.join(u", "));
    if (stuck.contains(Log::writerName()))
        std::fprintf(stderr, "%s\n", qPrintable(text));
    else
        qCWarning(lcController).noquote() << text;
}

} // namespace

void stopWithApplication(const std::shared_ptr<Engine> &engine, bool stopsAtQuit)
{
    std::unique_lock lock(registry().mutex);
    std::erase_if(registry().entries, [](const auto &entry) { return entry.engine.expired(); });
    registry().entries.push_back({engine, stopsAtQuit});
    registry().process = QCoreApplication::applicationPid();
    if (std::exchange(registry().hasRoutine, true))
        return;
    qAddPostRoutine(stopAtDestruction);
    lock.unlock();
    Platform::keepLoaded(&innermostGuard);
    prepareLogging();
    QMetaObject::invokeMethod(qApp, [] {
        prepareMainThread(); // again, for a plugin that another thread has loaded
        Platform::callAtEndOfSession(stopAtEndOfSession);
    });
}

QMetaObject::Connection stopAtQuit(const QObject *owner, const std::shared_ptr<Engine> &engine,
                                   std::shared_ptr<const std::atomic<bool>> isWanted)
{
    if (!qApp)
        return {};
    const auto stopAndWait = [weak = std::weak_ptr(engine), isWanted = std::move(isWanted)] {
        const std::shared_ptr<Engine> engine = weak.lock();
        if (!engine || !*isWanted)
            return;
        if (engine->read(&Machine::isSupervisor)) {
            if (!innermostGuard)
                stopAfterControllers();
            return;
        }
        engine->stop({.cause = Outcome::Cause::Quit});
        // Newer Qt emits aboutToQuit on whichever thread calls exit(), a service's too.
        if (isOnMainThread())
            waitForStopped(*engine);
    };
    return QObject::connect(qApp, &QCoreApplication::aboutToQuit, owner, stopAndWait,
                            Qt::DirectConnection);
}

void stopThoseThatStopAtQuit()
{
    stopAll([](Engine &engine) { waitForStopped(engine); }, Which::ThoseThatStopAtQuit);
}

bool hasQuitLeftWorkUnfinished()
{
    return std::ranges::any_of(startedEngines(Which::ThoseThatStopAtQuit), [](const auto &engine) {
        const std::optional<Outcome> outcome = engine->read(&Machine::outcome);
        return outcome && outcome->cause == Outcome::Cause::Quit && !outcome->isComplete();
    });
}

ExitGuard::ExitGuard(std::function<void()> beforeHardExit)
    : m_beforeHardExit(std::move(beforeHardExit)),
      m_outer(innermostGuard.exchange(this))
{
}

ExitGuard::~ExitGuard()
{
    innermostGuard = m_outer;
}

void ExitGuard::exitIfStuck(int code) const
{
    if (awaitOutstandingWork().isEmpty())
        return;
    stopAll(waitWithoutEventLoop);
    const QStringList stuck = OutstandingWork::names();
    if (stuck.isEmpty())
        return;

    announceHardExit(stuck);
    try {
        if (m_beforeHardExit)
            m_beforeHardExit();
    } catch (...) {
        qCWarning(lcController) << Detail::shortened(
            Error::fromCurrentException(QStringLiteral("beforeHardExit")).message());
    }
    flushStandardStreams();
    Platform::exitWithFailure(code);
}

} // namespace Steward::Private
