#include "api/application.h"

#include "platform/thisprocess.h"
#include "runtime/realtime.h"

#include <Steward/detail/text.h>

#include <QCoreApplication>

#include <cstdio>
#include <cstdlib>
#include <iostream>

namespace Steward::Private {

namespace {

// How long a callback that has just returned gets for its cleanup.
constexpr Duration GraceForCleanup{250};
constexpr Duration ServingInterval{1};

struct Registry
{
    std::mutex mutex;
    std::vector<std::weak_ptr<Engine>> engines; // mutex
    bool hasRoutine = false; // mutex
    std::atomic<qint64> process = 0; // a forked child has the engines, but none of their threads
};

const ExitGuard *innermostGuard = nullptr; // on the main thread alone

// Never destroyed, as the application object may itself be a static.
Registry &registry()
{
    static auto *const instance = new Registry;
    return *instance;
}

std::vector<std::shared_ptr<Engine>> startedEngines()
{
    std::vector<std::shared_ptr<Engine>> engines;
    const std::lock_guard lock(registry().mutex);
    for (const std::weak_ptr<Engine> &weak : registry().engines) {
        if (auto engine = weak.lock())
            engines.push_back(std::move(engine));
    }
    return engines;
}

void stopAll(void (*wait)(Engine &))
{
    const std::vector<std::shared_ptr<Engine>> engines = startedEngines();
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
    engine.serveUntilStopped(deliverCalls);
    engine.awaitHelpers();
    deliverCalls();
}

void stopAtDestruction()
{
    {
        const std::lock_guard lock(registry().mutex);
        registry().hasRoutine = false;
    }
    stopAll([](Engine &engine) {
        if (engine.waitForStopped(QDeadlineTimer::Forever))
            engine.awaitHelpers();
    });
}

bool isOnMainThread()
{
    return qApp && QThread::currentThread() == qApp->thread();
}

void stopAtExit()
{
    if (registry().process != QCoreApplication::applicationPid() || !isOnMainThread())
        return;
    registry().process = 0; // once is enough
    stopAll(waitWithoutEventLoop);
    if (innermostGuard)
        innermostGuard->exitIfStuck(EXIT_FAILURE);
}

// exit() destroys the calling thread's thread_local objects before any static, so services stop
// while all that they use still exists.
void watchForExitOnThisThread()
{
    struct Watch
    {
        ~Watch() { stopAtExit(); }
    };
    thread_local const Watch watch;
}

QStringList awaitLingering()
{
    // A run that only waits for a future has no callback to protect, and can be cleaned up.
    const std::vector<std::shared_ptr<Engine>> engines = startedEngines();
    for (const std::shared_ptr<Engine> &engine : engines)
        engine->endAbandonedWaits();

    const Instant graceEnds = realNow() + GraceForCleanup;
    while (!Lingering::names().isEmpty()
           && (realNow() < graceEnds || Lingering::isAnyExpected(realNow()))) {
        for (const std::shared_ptr<Engine> &engine : engines) {
            if (engine->state() == Controller::State::Stopped)
                engine->serveCurrentThread();
        }
        std::this_thread::sleep_for(ServingInterval);
    }
    return Lingering::names();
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

void stopWithApplication(const std::shared_ptr<Engine> &engine)
{
    // The main thread may call exit() before it has served the queued call below.
    [[maybe_unused]] static const int once = (Platform::keepLoaded(), std::atexit(stopAtExit));

    std::unique_lock lock(registry().mutex);
    std::erase_if(registry().engines, std::mem_fn(&std::weak_ptr<Engine>::expired));
    registry().engines.push_back(engine);
    registry().process = QCoreApplication::applicationPid();
    if (std::exchange(registry().hasRoutine, true))
        return;
    qAddPostRoutine(stopAtDestruction);
    lock.unlock();
    QMetaObject::invokeMethod(qApp, [] { watchForExitOnThisThread(); });
}

QMetaObject::Connection stopAtQuit(const QObject *owner, const std::shared_ptr<Engine> &engine)
{
    if (!qApp)
        return {};
    const auto stopAndWait = [weak = std::weak_ptr(engine)] {
        const std::shared_ptr<Engine> engine = weak.lock();
        if (!engine)
            return;
        engine->stop({.cause = Outcome::Cause::Quit});
        // Newer Qt emits aboutToQuit on whichever thread calls exit(), a service's too.
        if (isOnMainThread())
            engine->waitForStopped(QDeadlineTimer::Forever);
    };
    return QObject::connect(qApp, &QCoreApplication::aboutToQuit, owner, stopAndWait,
                            Qt::DirectConnection);
}

ExitGuard::ExitGuard(std::function<void()> beforeHardExit)
    : m_beforeHardExit(std::move(beforeHardExit)),
      m_outer(std::exchange(innermostGuard, this))
{
}

ExitGuard::~ExitGuard()
{
    innermostGuard = m_outer;
}

void ExitGuard::exitIfStuck(int code) const
{
    if (awaitLingering().isEmpty())
        return;
    stopAll(waitWithoutEventLoop);
    const QStringList stuck = Lingering::names();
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
    std::cout.flush();
    std::clog.flush();
    std::fflush(nullptr);
    // A parent process sees the lowest byte alone.
    std::_Exit(code % 256 != 0 ? code : EXIT_FAILURE);
}

} // namespace Steward::Private
