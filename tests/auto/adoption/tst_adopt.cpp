// Services made of objects and threads that the program already has.

#include "futures.h"
#include "testing.h"
#include "threads.h"

#include <Steward/Steward>

#include <QScopeGuard>

using namespace Testing;
using Kind = Error::Kind;

namespace {

/// Knows nothing of Steward. Each entry of its log says so if it was made on the wrong thread.
class Store : public QObject
{
    Q_OBJECT

public:
    void open() { note("open"); }
    void close() { note("close"); }

    const Log log{};
    const Gate gate{};

public Q_SLOTS:
    void save() { note("save"); }
    void hang() { gate.pass(); }
    void interruptThread()
    {
        thread()->requestInterruption();
        note("interrupted");
    }
    void quitThread() { thread()->quit(); }

Q_SIGNALS:
    void saved();

private:
    void note(const QString &step)
    {
        log.add(thread() == QThread::currentThread() ? step : step + " on the wrong thread");
    }
};

Service serviceOf(Store *store)
{
    return adopt("store", store, {.start = &Store::open, .stop = &Store::close});
}

/// By name, as ThreadSanitizer cannot follow a function through Qt's queue.
void queue(QObject &object, const char *slot)
{
    QMetaObject::invokeMethod(&object, slot, Qt::QueuedConnection);
}

bool isHome(const QObject &object)
{
    return object.thread() == qApp->thread();
}

/// Has a member of each shape that a hook may have.
class Device : public QObject
{
public:
    void plain() { log.add("plain"); }
    void constant() const noexcept { log.add("constant"); }
    bool yes() { return true; }
    bool no() const { return false; }
    Error refuse() { return Error("refused"); }
    void raise() { throw std::runtime_error("boom"); }
    Error withContext(const Context &context) { return Error(context.name()); }
    bool withDeadline(QDeadlineTimer deadline) { return deadline.isForever(); }
    CheckResult check() const { return {Health::Degraded, "worn"}; }

    const Log log{};
};

class Scanner : public Device
{
};

/// A QThread subclass whose run() is the given function.
class Reader : public QThread
{
public:
    explicit Reader(std::function<void(int run)> body) : m_body(std::move(body)) { }
    ~Reader() override
    {
        requestInterruption();
        wait();
        ends.value();
    }

    const Counter runs{};
    const Counter ends{};

protected:
    void run() override
    {
        const Counter ended = ends;
        m_body(runs.next());
        ended.next();
    }

private:
    const std::function<void(int)> m_body;
};

bool isInterrupted()
{
    return QThread::currentThread()->isInterruptionRequested();
}

void untilInterrupted(int = 0)
{
    while (!isInterrupted())
        std::this_thread::sleep_for(1ms);
}

Service looping(const Log &log)
{
    const auto run = [log](const Context &) {
        log.add(isInterrupted() ? "interrupted already" : "begin");
        untilInterrupted();
        return Error();
    };
    return {.name = "loop", .run = run};
}

} // namespace

class tst_Adopt : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void init() { Warnings::watch(); }
    void cleanup() { Warnings::verify(); }

    void objectMovesWithItsChildrenAndComesBack()
    {
        Store store;
        const QObject child(&store);
        Controller controller;
        VERIFY_OK(bringUp(controller, {serviceOf(&store)}));
        QVERIFY(store.thread() && !isHome(store));
        QCOMPARE(child.thread(), store.thread());

        QVERIFY(shutDown(controller).isComplete());
        QCOMPARE(store.log.text(), "open, close");
        QVERIFY(isHome(store) && isHome(child));
        QVERIFY(!store.parent());
        queue(store, "save");
        WAIT_COMPARE(store.log.text(), "open, close, save");
    }

    void objectAndItsConnectionsOutlastRestarts()
    {
        Store store;
        Store window;
        connect(&window, SIGNAL(saved()), &store, SLOT(save()));
        Controller controller;
        VERIFY_OK(bringUp(controller, {serviceOf(&store)}));
        for (int run = 1; run <= 3; ++run) {
            Q_EMIT window.saved();
            BLOCK_UNTIL(store.log.count("save") == run);
            VERIFY_OK(controller.restartService("store"));
            BLOCK_UNTIL(store.log.count("open") == run + 1);
        }
        QCOMPARE(store.log.text(), QString("open, save, close, ").repeated(3) + "open");
    }

    void objectOutlastsBackoff()
    {
        Warnings::expectAbout("not yet");
        const auto clock = std::make_shared<Test::ManualClock>();
        Store store;
        const auto open = [fails = failsAtFirst(1)](Store &own, const Context &context) {
            own.open();
            return fails(context);
        };
        Service service = adopt("store", &store, {.start = open, .stop = &Store::close});
        service.restartPolicy = retry(1, 1s);
        Controller controller({.clock = clock});
        VERIFY_OK(launch(controller, {service}));
        BLOCK_UNTIL(stateOf(controller, "store") == ServiceState::Backoff);
        clock->advance(1s);
        VERIFY_OK(resultOf(controller.whenReady("store")));
        QVERIFY(shutDown(controller).isComplete());
        QCOMPARE(store.log.text(), "open, open, close");
        QVERIFY(isHome(store));
    }

    void objectOutlastsAFailureForGood()
    {
        Warnings::expectAbout("broken");
        Store store;
        const Shared<Context> context;
        Service service = serviceOf(&store);
        service.start = sharesContext(context);
        Controller controller;
        VERIFY_OK(bringUp(controller, {service}));
        context.get().fail(Error("broken"));
        BLOCK_UNTIL(stateOf(controller, "store") == ServiceState::Failed
                    && store.log.contains("close"));
        linger(20ms);
        VERIFY_OK(controller.startService("store"));
        VERIFY_OK(resultOf(controller.whenReady("store")));
        QVERIFY(shutDown(controller).isComplete());
        QCOMPARE(store.log.text(), "open, close, open, close");
        QVERIFY(isHome(store));
    }

    void objectOutlastsBeingOff()
    {
        Store store;
        Controller controller;
        VERIFY_OK(bringUp(controller, {serviceOf(&store)}));
        VERIFY_OK(resultOf(controller.stopService("store")));
        linger(20ms);
        VERIFY_OK(controller.startService("store"));
        VERIFY_OK(resultOf(controller.whenReady("store")));
        VERIFY_OK(resultOf(controller.stopService("store")));
        QVERIFY(shutDown(controller).isComplete());
        QCOMPARE(store.log.text(), "open, close, open, close");
        QVERIFY(isHome(store));
    }

    void objectThatInterruptsItsThreadStaysOnIt()
    {
        Store store;
        Controller controller;
        VERIFY_OK(bringUp(controller, {serviceOf(&store)}));
        queue(store, "interruptThread");
        BLOCK_UNTIL(store.log.contains("interrupted"));
        VERIFY_OK(controller.restartService("store"));
        BLOCK_UNTIL(store.log.entries().size() == 4);
        QVERIFY(shutDown(controller).isComplete());
        QCOMPARE(store.log.text(), "open, interrupted, close, open, close");
        QVERIFY(isHome(store));
    }

    void objectThatQuitsItsThreadIsStillStoppedOnIt()
    {
        Warnings::allowAbout("store");
        Store store;
        Service service = serviceOf(&store);
        service.restartPolicy = retry(1);
        Controller controller;
        VERIFY_OK(bringUp(controller, {service}));
        queue(store, "quitThread");
        queue(store, "save");
        BLOCK_UNTIL(store.log.contains("save"));
        VERIFY_OK(controller.restartService("store"));
        BLOCK_UNTIL(store.log.text("open").count("open") >= 2);
        QVERIFY(shutDown(controller).isComplete());
        QCOMPARE(store.log.text("wrong"), "");
        QVERIFY(isHome(store));
    }

    void timerOfTheObjectKeepsTicking()
    {
        Store store;
        QTimer timer(&store);
        connect(&timer, SIGNAL(timeout()), &store, SLOT(save()));
        timer.start(1ms);
        Controller controller;
        VERIFY_OK(bringUp(controller, {serviceOf(&store)}));
        BLOCK_UNTIL(store.log.contains("save"));
        QVERIFY(shutDown(controller).isComplete());
        const int ticks = store.log.count("save");
        WAIT_UNTIL(store.log.count("save") > ticks);
        QCOMPARE(store.log.text("wrong"), "");
    }

    void queuedCallsWaitForTheFirstStart()
    {
        Store store;
        queue(store, "save");
        Controller controller;
        VERIFY_OK(controller.addService(serviceOf(&store)));
        queue(store, "save");
        QCoreApplication::processEvents();
        QCOMPARE(store.log.text(), "");
        VERIFY_OK(controller.start());
        WAIT_COMPARE(store.log.text(), "open, save, save");
    }

    void queuedCallsComeBeforeStop()
    {
        Store store;
        Controller controller;
        VERIFY_OK(bringUp(controller, {serviceOf(&store)}));
        queue(store, "hang");
        BLOCK_UNTIL(store.gate.isReached());
        for (int call = 0; call < 100; ++call)
            queue(store, "save");
        controller.stop();
        store.gate.open();
        QVERIFY(awaitOutcome(controller).isComplete());
        QCOMPARE(store.log.text(), "open, " + QString("save, ").repeated(100) + "close");
    }

    void objectComesBackFromAControllerThatNeverStarted()
    {
        Store store;
        {
            Controller controller;
            VERIFY_OK(controller.addService(serviceOf(&store)));
            queue(store, "save");
        }
        QVERIFY(isHome(store));
        WAIT_COMPARE(store.log.text(), "save");
    }

    void objectComesBackFromAServiceThatNeverRan()
    {
        Store store;
        Service service = serviceOf(&store);
        service.autoStart = false;
        Controller controller;
        VERIFY_OK(launch(controller, {service}));
        QVERIFY(shutDown(controller).isComplete());
        QVERIFY(isHome(store));
        QCOMPARE(store.log.text(), "");
    }

    void objectComesBackFromASupervisorThatNeverStarted()
    {
        Store store;
        Supervisor supervisor;
        VERIFY_OK(supervisor.attach(serviceOf(&store)));
        VERIFY_OK(resultOf(supervisor.detach("store")));
        QVERIFY(isHome(store));
        VERIFY_OK(supervisor.attach(serviceOf(&store)));
        const QFuture<Outcome> stopped = supervisor.stop();
        BLOCK_UNTIL(stopped.isFinished());
        QVERIFY(isHome(store));
    }

    void objectComesBackFromTheDestructorAndCanBeAdoptedAgain()
    {
        Store store;
        const Service service = serviceOf(&store);
        for (int round = 0; round < 20; ++round) {
            {
                Controller controller;
                VERIFY_OK(round % 2 ? launch(controller, {service})
                                    : bringUp(controller, {service}));
            }
            QVERIFY(isHome(store));
        }
        QCOMPARE(store.log.text("wrong"), "");
        QCOMPARE(store.log.count("close"), store.log.count("open"));
    }

    void objectIsBackOnceItIsDetached()
    {
        Store store;
        Supervisor supervisor;
        VERIFY_OK(supervisor.start());
        for (int round = 0; round < 20; ++round) {
            VERIFY_OK(supervisor.attach(serviceOf(&store)));
            if (round % 2)
                VERIFY_OK(resultOf(supervisor.whenReady("store")));
            VERIFY_OK(resultOf(supervisor.detach("store")));
            QVERIFY(isHome(store));
        }
        QCOMPARE(store.log.text("wrong"), "");
    }

    void objectIsBackOnceTheGroupIsDone()
    {
        Store store;
        for (int round = 0; round < 20; ++round) {
            Controller controller;
            VERIFY_OK(bringUp(controller, {serviceOf(&store)}));
            controller.stop();
            controller.done().waitForFinished();
            QVERIFY(isHome(store));
        }
    }

    void objectOfAStuckRunComesBackWhenThatEnds()
    {
        if (UnderThreadSanitizer)
            QSKIP("Only Qt orders the object's return after its last use");
        Warnings::expectAbout("store");
        Store store;
        {
            Controller controller({.shutdownTimeout = 50ms});
            VERIFY_OK(bringUp(controller, {serviceOf(&store)}));
            queue(store, "hang");
            BLOCK_UNTIL(store.gate.isReached());
            QCOMPARE(unfinishedOf(shutDown(controller)), "store Timeout abandoned");
        }
        QVERIFY(!isHome(store));
        store.gate.open();
        BLOCK_UNTIL(isHome(store));
        queue(store, "save");
        WAIT_UNTIL(store.log.contains("save"));
        QCOMPARE(store.log.text("wrong"), "");
    }

    void refusedServiceLeavesTheObjectAtHome()
    {
        Warnings::expectAbout("Refused");
        Store store;
        Controller controller;
        VERIFY_OK(controller.addService(idle("store")));
        QCOMPARE(controller.addService(serviceOf(&store)).kind(), Kind::InvalidConfiguration);
        QVERIFY(isHome(store));
        VERIFY_OK(controller.start());
        QCOMPARE(controller.addService(adopt("late", &store)).kind(), Kind::InvalidState);
        QVERIFY(isHome(store));
    }

    void objectThatCannotBeMovedIsRefusedWithTheCure()
    {
        Warnings::expectAbout("Refused");
        Controller controller;
        const auto refuses = [&](const Service &service, const char *cure) {
            const Error error = controller.addService(service);
            return error.kind() == Kind::InvalidConfiguration && error.message().contains(cure);
        };
        QVERIFY(refuses(serviceOf(nullptr), "null"));
        QVERIFY(refuses(adopt("application", qApp), "Service::thread"));

        QObject parent;
        QObject child(&parent);
        QVERIFY(refuses(adopt("child", &child), "setParent(nullptr)"));
        QVERIFY(isHome(child));

        QThread other;
        QObject moved;
        moved.moveToThread(&other);
        QVERIFY(refuses(adopt("moved", &moved), "moveToThread()"));

        Service misplaced = adopt("misplaced", &parent);
        misplaced.thread = &other;
        QVERIFY(refuses(misplaced, "move it there"));

        Service blocking = adopt("blocking", &parent);
        blocking.run = untilCancelled();
        QVERIFY(refuses(blocking, "leave run unset"));

        auto gone = std::make_unique<Store>();
        const Service late = serviceOf(gone.get());
        gone.reset();
        QVERIFY(refuses(late, "destroyed"));

        VERIFY_OK(controller.addService(adopt("first", &parent)));
        QVERIFY(refuses(adopt("second", &parent), "already adopted"));
        QCOMPARE(controller.services().size(), 1);
    }

    void objectWithAParentStaysOnTheThreadThatItHas()
    {
        QObject parent;
        Store store;
        store.setParent(&parent);
        Service service = serviceOf(&store);
        service.thread = thread();
        Controller controller;
        VERIFY_OK(launch(controller, {service}));
        WAIT_UNTIL(controller.isReady());
        QVERIFY(isHome(store));
        QVERIFY(shutDown(controller).isComplete());
        QCOMPARE(store.log.text(), "open, close");
        QCOMPARE(store.parent(), &parent);
    }

    void objectDestroyedBeforeTheStartFailsTheRun()
    {
        Warnings::expectAbout("destroyed");
        auto store = std::make_unique<Store>();
        Service service = serviceOf(store.get());
        service.restartPolicy = retry(5);
        Controller controller;
        VERIFY_OK(controller.addService(service));
        store.reset();
        VERIFY_OK(controller.start());
        BLOCK_UNTIL(stateOf(controller, "store") == ServiceState::Failed);
        QCOMPARE(infoOf(controller, "store").restartCount, 0);
    }

    void objectDestroyedInARunFailsIt()
    {
        Warnings::expectAbout("destroyed");
        auto *store = new Store;
        const Log log = store->log;
        Controller controller;
        VERIFY_OK(bringUp(controller, {serviceOf(store)}));
        store->deleteLater();
        BLOCK_UNTIL(stateOf(controller, "store") == ServiceState::Failed);
        QVERIFY(infoOf(controller, "store").error.message().contains("destroyed"));
        QVERIFY(shutDown(controller).isComplete());
        QCOMPARE(log.text(), "open");
    }

    void objectMayGoBeforeItsController()
    {
        Controller neverStarted;
        Controller stopped;
        Store first;
        Store second;
        VERIFY_OK(neverStarted.addService(serviceOf(&first)));
        VERIFY_OK(bringUp(stopped, {serviceOf(&second)}));
        QVERIFY(shutDown(stopped).isComplete());
    }

    void runIsOneStartOfTheThread()
    {
        Reader reader(untilInterrupted);
        Controller controller;
        VERIFY_OK(controller.addService(adopt("reader", &reader)));
        QVERIFY(isHome(reader) && !reader.isRunning());
        VERIFY_OK(controller.start());
        BLOCK_UNTIL(reader.runs.value() == 1);
        VERIFY_OK(controller.restartService("reader"));
        BLOCK_UNTIL(reader.runs.value() == 2);
        QCOMPARE(reader.ends.value(), 1);
        VERIFY_OK(resultOf(controller.stopService("reader")));
        QVERIFY(reader.isFinished());
        VERIFY_OK(controller.startService("reader"));
        BLOCK_UNTIL(reader.runs.value() == 3);
        QVERIFY(shutDown(controller).isComplete());
        QCOMPARE(reader.ends.value(), 3);
        QVERIFY(isHome(reader) && reader.isFinished());
    }

    void threadWithAnEventLoopIsQuitHoweverSoon()
    {
        QObject parent;
        QThread thread(&parent);
        for (int round = 0; round < 20; ++round) {
            Controller controller;
            VERIFY_OK(launch(controller, {adopt("loop", &thread)}));
            if (round % 2)
                VERIFY_OK(resultOf(controller.whenReady()));
            QVERIFY(shutDown(controller).isComplete());
            QVERIFY(!thread.isRunning());
        }
    }

    void stopHookComesBeforeTheInterruption()
    {
        const Gate gate;
        const Log log;
        Reader reader([gate](int) { gate.pass(); });
        const auto stop = [=](Reader &own) {
            log.add(own.isInterruptionRequested() ? "late" : "first");
            gate.open();
        };
        Controller controller;
        VERIFY_OK(bringUp(controller, {adopt("reader", &reader, {.stop = stop})}));
        QVERIFY(shutDown(controller).isComplete());
        QCOMPARE(log.text(), "first");
        VERIFY_OK(infoOf(controller, "reader").error);
    }

    void threadEndsEvenIfItsStopHookThrows()
    {
        Warnings::expectAbout("boom");
        Reader reader(untilInterrupted);
        Controller controller;
        VERIFY_OK(bringUp(controller, {adopt("reader", &reader, {.stop = throws()})}));
        QCOMPARE(unfinishedOf(shutDown(controller)), "reader Exception");
        QVERIFY(reader.isFinished());
    }

    void startHookMayStartTheThread()
    {
        Reader reader(untilInterrupted);
        const auto start = [](Reader &own) { own.start(QThread::NormalPriority); };
        Controller controller;
        VERIFY_OK(bringUp(controller, {adopt("reader", &reader, {.start = start})}));
        QCOMPARE(reader.priority(), QThread::NormalPriority);
        QVERIFY(shutDown(controller).isComplete());
        QCOMPARE(reader.runs.value(), 1);
    }

    void failedStartHookLeavesNoThreadRunning()
    {
        Warnings::expectAbout("returned false");
        Reader reader(untilInterrupted);
        const auto start = [](Reader &own) {
            own.start();
            return false;
        };
        Controller controller;
        VERIFY_OK(launch(controller, {adopt("reader", &reader, {.start = start})}));
        BLOCK_UNTIL(stateOf(controller, "reader") == ServiceState::Failed);
        QVERIFY(shutDown(controller).isComplete());
        QVERIFY(reader.isFinished());
    }

    void threadThatAlreadyRunsIsTakenOver()
    {
        Reader reader(untilInterrupted);
        reader.start();
        Controller controller;
        VERIFY_OK(bringUp(controller, {adopt("reader", &reader)}));
        QVERIFY(shutDown(controller).isComplete());
        QCOMPARE(reader.runs.value(), 1);
        QVERIFY(reader.isFinished());
    }

    void threadThatEndsUnaskedFailsTheRun()
    {
        Warnings::expectAbout("without being asked");
        Reader reader([](int) {});
        Service service = adopt("reader", &reader);
        service.restartPolicy = retry(10);
        Controller controller;
        VERIFY_OK(launch(controller, {service}));
        BLOCK_UNTIL(stateOf(controller, "reader") == ServiceState::Failed);
        QCOMPARE(reader.runs.value(), 11);
    }

    void slowThreadIsAStuckRunThatHoldsUpTheNext()
    {
        Warnings::expectAbout("reader");
        const Gate gate;
        Reader reader([gate](int) {
            untilInterrupted();
            gate.pass();
        });
        Service service = adopt("reader", &reader);
        service.stopTimeout = 50ms;
        Controller controller;
        const QScopeGuard release([&] { gate.open(); });
        VERIFY_OK(bringUp(controller, {service}));
        QCOMPARE(resultOf(controller.stopService("reader")).kind(), Kind::Timeout);
        VERIFY_OK(controller.startService("reader"));
        BLOCK_UNTIL(gate.isReached());
        QCOMPARE(reader.runs.value(), 1);
        gate.open();
        BLOCK_UNTIL(reader.runs.value() == 2);

        // So that no abandoned run outlasts the reader.
        std::ignore = controller.stopService("reader");
        BLOCK_UNTIL(stateOf(controller, "reader") == ServiceState::Off);
    }

    void slowThreadIsAbandonedAndOutlastsTheController()
    {
        Warnings::expectAbout("reader");
        const Gate gate;
        const Log log;
        Reader reader([gate](int) { gate.pass(); });
        const QScopeGuard release([&] { gate.open(); });
        {
            Controller controller({.shutdownTimeout = 50ms});
            VERIFY_OK(bringUp(controller, {traced(adopt("reader", &reader), log)}));
            QCOMPARE(unfinishedOf(shutDown(controller)), "reader Timeout abandoned");
        }
        QVERIFY(reader.isRunning());
        gate.open();
        BLOCK_UNTIL(log.contains("reader deleted") && reader.isFinished());
    }

    void threadDestroyedBetweenRunsFailsTheNext()
    {
        Warnings::expectAbout("destroyed");
        auto reader = std::make_unique<Reader>(untilInterrupted);
        Controller controller;
        VERIFY_OK(bringUp(controller, {adopt("reader", reader.get())}));
        VERIFY_OK(resultOf(controller.stopService("reader")));
        reader.reset();
        VERIFY_OK(controller.startService("reader"));
        BLOCK_UNTIL(stateOf(controller, "reader") == ServiceState::Failed);
    }

    void startHookHasManyShapes()
    {
        Warnings::expectAbout("device");
        Scanner scanner;
        const auto errorOf = [&](const Hooks<Scanner> &hooks) {
            Controller controller;
            const Error refusal = launch(controller, {adopt("device", &scanner, hooks)});
            return refusal ? refusal : resultOf(controller.whenReady("device"));
        };
        VERIFY_OK(errorOf({}));
        VERIFY_OK(errorOf({.start = nullptr, .stop = std::function<void(Scanner &)>()}));
        VERIFY_OK(errorOf({.start = &Scanner::plain, .stop = &Scanner::constant}));
        QCOMPARE(scanner.log.text(), "plain, constant");
        VERIFY_OK(errorOf({.start = &Scanner::yes}));
        VERIFY_OK(errorOf({.start = +[](Scanner &) { return true; }}));
        VERIFY_OK(errorOf({.start = [calls = 0](auto &) mutable { return ++calls == 1; }}));
        VERIFY_OK(errorOf({.start = [](Device &, Context) {}}));
        QVERIFY(errorOf({.start = &Scanner::no}).message().endsWith("returned false"));
        QVERIFY(errorOf({.start = &Scanner::refuse}).message().endsWith("refused"));
        QVERIFY(errorOf({.start = &Scanner::withContext}).message().endsWith(": device"));
        QVERIFY(errorOf({.start = &Scanner::raise}).is(Kind::Exception));
    }

    void stopAndStatusHooksHaveManyShapes()
    {
        Warnings::expectAbout("device");
        Device device;
        const auto story = [&](const Hooks<Device> &hooks) {
            Controller controller;
            if (bringUp(controller, {adopt("device", &device, hooks)}) || !refresh(controller))
                return QString("it did not start");
            const QString health = nameOf(infoOf(controller, "device").health);
            return QString(health + ' ' + unfinishedOf(shutDown(controller))).trimmed();
        };
        QCOMPARE(story({.stop = &Device::yes, .status = &Device::yes}), "Ok");
        QCOMPARE(story({.stop = &Device::plain, .status = &Device::plain}), "Ok");
        QCOMPARE(story({.status = &Device::check}), "Degraded");
        QCOMPARE(story({.stop = &Device::no, .status = &Device::no}), "Unhealthy device Failure");
        QCOMPARE(story({.stop = &Device::withDeadline, .status = &Device::refuse}),
                 "Unhealthy device Failure");
    }

    void hookMayBeAnOverloadedMember()
    {
        QTimer timer;
        timer.setInterval(Never);
        const Hooks<QTimer> hooks{
            .start = &QTimer::start, .stop = &QTimer::stop, .status = &QTimer::isActive};
        Controller controller;
        VERIFY_OK(launch(controller, {adopt("timer", &timer, hooks)}));
        VERIFY_OK(resultOf(controller.whenReady()));
        QVERIFY(shutDown(controller).isComplete());
        QVERIFY(!timer.isActive());
    }

    void cancellingARunCallbackInterruptsOnlyThatRun()
    {
        const Log log;
        Controller controller;
        VERIFY_OK(launch(controller, {looping(log)}));
        for (int run = 1; run <= 6; ++run) {
            BLOCK_UNTIL(log.entries().size() == run);
            if (run % 2) {
                VERIFY_OK(controller.restartService("loop"));
            } else {
                VERIFY_OK(resultOf(controller.stopService("loop")));
                VERIFY_OK(controller.startService("loop"));
            }
        }
        BLOCK_UNTIL(log.entries().size() == 7);
        QVERIFY(shutDown(controller).isComplete());
        QCOMPARE(log.count("begin"), 7);
    }

    void failureInterruptsTheRunCallback()
    {
        Warnings::expectAbout("broken");
        const Log log;
        const Shared<Context> context;
        Service service = looping(log);
        service.start = sharesContext(context);
        service.restartPolicy = retry(3, 1ms);
        Controller controller;
        VERIFY_OK(launch(controller, {service}));
        for (int run = 1; run <= 4; ++run) {
            BLOCK_UNTIL(log.entries().size() == run);
            context.get().fail(Error("broken"));
        }
        BLOCK_UNTIL(stateOf(controller, "loop") == ServiceState::Failed);
        QCOMPARE(log.count("begin"), 4);
    }

    void interruptionIsNeverMissed()
    {
        for (int round = 0; round < 40; ++round) {
            const Log log;
            Controller controller;
            VERIFY_OK(launch(controller, {looping(log)}));
            if (round % 2) {
                BLOCK_UNTIL(log.contains("begin"));
                VERIFY_OK(controller.restartService("loop"));
            }
            std::this_thread::sleep_for(round * 20us);
            QVERIFY(shutDown(controller).isComplete());
        }
    }

    void detachingInterruptsTheRunCallback()
    {
        const Log log;
        Supervisor supervisor;
        VERIFY_OK(supervisor.start());
        for (int run = 1; run <= 6; ++run) {
            VERIFY_OK(supervisor.attach(looping(log)));
            BLOCK_UNTIL(log.count("begin") >= run);
            VERIFY_OK(resultOf(supervisor.detach("loop")));
        }
    }

    void threadWithoutARunCallbackIsNotInterrupted()
    {
        RunningThread borrowed;
        Service service = idle("guest");
        service.thread = &borrowed;
        Controller controller;
        VERIFY_OK(bringUp(controller, {service}));
        QVERIFY(shutDown(controller).isComplete());
        QVERIFY(!borrowed.isInterruptionRequested());
    }
};

QTEST_GUILESS_MAIN(tst_Adopt)
#include "tst_adopt.moc"
