// What ties a window to a Worker through its restarts: signals, settings, mirrors and readiness.

#include "futures.h"
#include "testing.h"

#include <Steward/Steward>

#include <QScopeGuard>
#include <QTimer>

using namespace Testing;
using Kind = Error::Kind;

namespace {

class Window : public QObject
{
    Q_OBJECT

public:
    /// A mirror may tell the same value twice.
    void showGain(int gain)
    {
        if (!gains.endsWith(gain))
            gains.append(gain);
    }

    QList<int> gains;

Q_SIGNALS:
    void saveRequested(const QString &file, int copies);
    void gainChosen(int gain);
};

class Radio : public Worker
{
    Q_OBJECT

public:
    explicit Radio(Log log = {}, std::function<Error(Context)> start = returns())
        : m_log(std::move(log)),
          m_start(std::move(start))
    {
    }

    Error start(Context context) override
    {
        m_log.add(QString("start %1 %2").arg(m_gain).arg(m_channel));
        return m_start(context);
    }

    int gain() const { return m_gain; }
    void setGain(int gain)
    {
        m_gain = gain;
        Q_EMIT gainChanged(gain);
    }
    void setChannel(int channel) { m_channel = channel; }
    Error setBand(const QString &band) { return Error("no band " + band); }

    void save(const QString &file, int copies) { m_log.add(file + QString::number(copies)); }
    void saveOne(const QString &file) { m_log.add(file); }
    void flush() { m_log.add("flush"); }
    void breakDown() { context().fail(Error("broken")); }

Q_SIGNALS:
    void gainChanged(int gain);

private:
    Log m_log;
    std::function<Error(Context)> m_start;
    int m_gain = 0;
    int m_channel = 0;
};

struct Rig
{
    Service service(const std::function<Error(Context)> &start = returns()) const
    {
        return handle.service("radio",
                              [log = log, start] { return std::make_unique<Radio>(log, start); });
    }

    /// After everything that was posted.
    int gain() const { return resultOf(handle.call(&Radio::gain, Patience)).value.value_or(-1); }
    Mirror<int> mirror() const { return handle.mirror(&Radio::gain, &Radio::gainChanged); }
    void hangAt(const Gate &gate) const { handle.post(blocksAt(gate)); }

    Handle<Radio> handle;
    Log log;
};

Service restarting(Service service, Duration backoff = 0ms)
{
    service.restartPolicy = retry(100, backoff);
    return service;
}

Service off(Service service)
{
    service.autoStart = false;
    return service;
}

Service probed(const QString &name, const Shared<CheckResult> &readiness)
{
    return {.name = name, .start = returns(), .readiness = answers(readiness)};
}

Kind kindOf(const QFuture<Error> &future)
{
    return resultOf(future).kind();
}

} // namespace

class tst_Bindings : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void init() { Warnings::watch(); }
    void cleanup() { Warnings::verify(); }

    void serviceNeedsNoFactory()
    {
        const Handle<Radio> radio;
        const Handle<QTimer> timer;
        Controller controller;
        VERIFY_OK(launch(controller, {radio.service("radio"), timer.service("timer")}));
        QCOMPARE(resultOf(radio.call(&Radio::gain, Patience)).value, 0);
        QCOMPARE(resultOf(timer.call(&QTimer::isActive, Patience)).value, false);
    }

    void factoryTakesMemberHooks()
    {
        const Handle<QTimer> timer;
        timer.set(qOverload<int>(&QTimer::setInterval), 3'600'000);
        const Service service = timer.service("timer", [] { return std::make_unique<QTimer>(); },
                                              {.start = &QTimer::start, .stop = &QTimer::stop});
        Controller controller;
        VERIFY_OK(launch(controller, {service}));
        QCOMPARE(resultOf(timer.call(&QTimer::isActive, Patience)).value, true);
        QCOMPARE(resultOf(timer.call(&QTimer::interval, Patience)).value, 3'600'000);
    }

    void signalReachesSlotsOfEveryShape()
    {
        const Rig rig;
        Window window;
        QVERIFY(rig.handle.connectFrom(&window, &Window::saveRequested, &Radio::save));
        rig.handle.connectFrom(&window, &Window::saveRequested, &Radio::saveOne);
        rig.handle.connectFrom(&std::as_const(window), &Window::saveRequested, &Radio::flush);
        rig.handle.connectFrom(&window, &Window::saveRequested,
                               [](Radio &radio, const QString &file) { radio.save(file, 9); });
        rig.handle.connectFrom(&window, &QObject::objectNameChanged, &Radio::saveOne);
        Controller controller;
        VERIFY_OK(launch(controller, {rig.service()}));
        Q_EMIT window.saveRequested("a", 2);
        window.setObjectName("b");
        QCOMPARE(rig.gain(), 0);
        QCOMPARE(rig.log.text(), "start 0 0, a2, a, flush, a9, b");
    }

    void signalsWaitThroughBackoff()
    {
        Warnings::expectAbout("not yet");
        const auto clock = std::make_shared<Test::ManualClock>();
        const Rig rig;
        Window window;
        rig.handle.connectFrom(&window, &Window::saveRequested, &Radio::save);
        Controller controller({.clock = clock});
        VERIFY_OK(launch(controller, {restarting(rig.service(failsAtFirst(1)), 1min)}));
        Q_EMIT window.saveRequested("a", 1);
        BLOCK_UNTIL(stateOf(controller, "radio") == ServiceState::Backoff);
        Q_EMIT window.saveRequested("a", 2);
        clock->advance(1min);
        WAIT_COMPARE(rig.log.text(), "start 0 0, start 0 0, a1, a2");
    }

    void noSignalIsLostInRestarts()
    {
        const Rig rig;
        Window window;
        rig.handle.connectFrom(&window, &Window::saveRequested, &Radio::save);
        Controller controller;
        VERIFY_OK(launch(controller, {rig.service()}));
        QStringList expected;
        for (int copies = 0; copies < 300; ++copies) {
            Q_EMIT window.saveRequested("file", copies);
            expected.append("file" + QString::number(copies));
            if (copies % 10 == 0)
                VERIFY_OK(controller.restartService("radio"));
            if (copies % 50 == 0)
                QCOMPARE(rig.gain(), 0);
        }
        QCOMPARE(rig.gain(), 0);
        QCOMPARE(rig.log.entries().filter("file"), expected);
    }

    void connectionOutlastsTheHandleAndCanBeBroken()
    {
        Window window;
        Controller controller;
        QMetaObject::Connection connection;
        const Log log;
        {
            const Rig rig{.handle = {}, .log = log};
            connection = rig.handle.connectFrom(&window, &Window::saveRequested, &Radio::save);
            VERIFY_OK(bringUp(controller, {rig.service()}));
        }
        Q_EMIT window.saveRequested("a", 1);
        QVERIFY(disconnect(connection));
        Q_EMIT window.saveRequested("a", 2);
        QVERIFY(shutDown(controller).isComplete());
        QCOMPARE(log.text(), "start 0 0, a1");
    }

    void signalWithNoRunComingIsLogged()
    {
        Warnings::expectAbout("radio");
        const Rig rig;
        Window window;
        rig.handle.connectFrom(&window, &Window::saveRequested, &Radio::save);
        {
            Controller controller;
            VERIFY_OK(launch(controller, {off(rig.service())}));
            Q_EMIT window.saveRequested("off", 1);
            VERIFY_OK(controller.startService("radio"));
            QCOMPARE(rig.gain(), 0);
        }
        Q_EMIT window.saveRequested("gone", 1);
        QCOMPARE(rig.log.text(), "start 0 0");
    }

    void eachWorkerGetsTheLatestSettingsBeforeItStarts()
    {
        Warnings::expectAbout("broken");
        const Rig rig;
        rig.handle.set(&Radio::setGain, 1);
        rig.handle.set(&Radio::setChannel, 5);
        rig.handle.set(&Radio::setGain, 2);
        Controller controller;
        VERIFY_OK(bringUp(controller, {restarting(rig.service())}));
        QCOMPARE(rig.gain(), 2);
        rig.handle.set(&Radio::setGain, 3);
        QCOMPARE(rig.gain(), 3);
        rig.handle.post(&Radio::breakDown);
        WAIT_COMPARE(rig.log.text(), "start 2 5, start 3 5");
    }

    void settingsKeepTheirOrderWithPosts()
    {
        const Rig rig;
        const Gate gate;
        Controller controller;
        VERIFY_OK(bringUp(controller, {rig.service()}));
        rig.hangAt(gate);
        for (int gain = 1; gain <= 3; ++gain) {
            rig.handle.set(&Radio::setGain, gain);
            rig.handle.post([](Radio &radio) { radio.save("at", radio.gain()); });
        }
        gate.open();
        WAIT_COMPARE(rig.log.text("at"), "at1, at2, at3");
    }

    void settingIsKeptSilentlyWhileThereIsNoWorker()
    {
        const Rig rig;
        {
            Controller controller;
            VERIFY_OK(controller.addService(off(rig.service())));
            rig.handle.set(&Radio::setGain, 1);
            VERIFY_OK(controller.start());
            rig.handle.set(&Radio::setGain, 2);
            VERIFY_OK(controller.startService("radio"));
            QCOMPARE(rig.gain(), 2);
        }
        rig.handle.set(&Radio::setGain, 3);
        Supervisor supervisor;
        VERIFY_OK(supervisor.start());
        VERIFY_OK(supervisor.attach(rig.service()));
        QCOMPARE(rig.gain(), 3);
        QCOMPARE(rig.log.text(), "start 2 0, start 3 0");
    }

    void settingsMadeInBackoffEndWithTheLatest()
    {
        Warnings::expectAbout("not yet");
        const auto clock = std::make_shared<Test::ManualClock>();
        const Rig rig;
        Controller controller({.clock = clock});
        VERIFY_OK(launch(controller, {restarting(rig.service(failsAtFirst(1)), 1s)}));
        BLOCK_UNTIL(stateOf(controller, "radio") == ServiceState::Backoff);
        rig.handle.set(&Radio::setGain, 1);
        rig.handle.set(&Radio::setGain, 2);
        clock->advance(1s);
        QCOMPARE(rig.gain(), 2);
        QCOMPARE(rig.log.text(), "start 0 0, start 2 0");
    }

    void settingThatStillWaitsAtTheStopIsNoLostWork()
    {
        Warnings::expectAbout("not yet");
        const Rig rig;
        Controller controller;
        VERIFY_OK(launch(controller, {restarting(rig.service(failsAtFirst(1)), Never)}));
        BLOCK_UNTIL(stateOf(controller, "radio") == ServiceState::Backoff);
        rig.handle.set(&Radio::setGain, 1);
        QCOMPARE(unfinishedOf(shutDown(controller)), "");
    }

    void settingRacesWithRestarts()
    {
        const Rig rig;
        Controller controller;
        VERIFY_OK(launch(controller, {rig.service()}));
        for (int gain = 1; gain <= 50; ++gain) {
            VERIFY_OK(controller.restartService("radio"));
            std::this_thread::sleep_for(gain * 10us);
            rig.handle.set(&Radio::setGain, gain);
            QCOMPARE(rig.gain(), gain);
        }
    }

    void setterMayBeAFunction()
    {
        const Rig rig;
        for (int value = 1; value <= 2; ++value) {
            rig.handle.set([](Radio &radio, int gain) { radio.setGain(radio.gain() + gain); },
                           value);
            rig.handle.set(
                +[](Radio &radio, int channel) { radio.setChannel(channel); }, value);
        }
        Controller controller;
        VERIFY_OK(bringUp(controller, {rig.service()}));
        QCOMPARE(rig.log.text(), "start 2 2");
    }

    void errorOfASetterIsLogged()
    {
        Warnings::expectAbout("no band FM");
        const Rig rig;
        rig.handle.set(&Radio::setBand, "FM");
        Controller controller;
        VERIFY_OK(bringUp(controller, {rig.service()}));
    }

    void setterThatThrowsFailsTheRun()
    {
        Warnings::expectAbout("boom");
        const Rig rig;
        rig.handle.set(throws(), 1);
        Controller controller;
        VERIFY_OK(launch(controller, {rig.service()}));
        QVERIFY(resultOf(controller.whenReady()).is(Kind::Exception));
        QCOMPARE(rig.log.text(), "");
    }

    void mirrorFollowsTheGetterWithAFrozenGui()
    {
        const Rig rig;
        const Mirror<int> early = rig.mirror();
        QVERIFY(!early.value());
        rig.handle.set(&Radio::setGain, 7);
        Controller controller;
        VERIFY_OK(bringUp(controller, {rig.service()}));
        const Mirror<int> late = rig.mirror();
        BLOCK_UNTIL(early.value() == 7 && late.value() == 7);
        rig.handle.post(&Radio::setGain, 8);
        BLOCK_UNTIL(early.value() == 8 && late.value() == 8);
        VERIFY_OK(controller.restartService("radio"));
        BLOCK_UNTIL(early.value() == 7 && late.value() == 7);
    }

    void mirrorHasAValueOnceTheServiceIsReady()
    {
        const Rig rig;
        const Mirror<int> mirror = rig.mirror();
        Controller controller;
        VERIFY_OK(launch(controller, {off(rig.service())}));
        for (int round = 0; round < 50; ++round) {
            VERIFY_OK(controller.startService("radio"));
            controller.whenReady("radio").waitForFinished();
            QCOMPARE(mirror.value(), 0);
            controller.stopService("radio").waitForFinished();
            QVERIFY(!mirror.value());
        }
    }

    void mirrorIsEmptyUnlessTheServiceIsRunning()
    {
        Warnings::expectAbout("broken");
        const Rig rig;
        const Gate gate;
        const Mirror<int> mirror = rig.mirror();
        {
            Controller controller;
            const QScopeGuard release([&] { gate.open(); });
            VERIFY_OK(launch(controller, {restarting(rig.service(blocksAt(gate)), Never)}));
            BLOCK_UNTIL(gate.isReached());
            QVERIFY(!mirror.value());
            gate.open();
            BLOCK_UNTIL(mirror.value());
            rig.handle.post(&Radio::breakDown);
            BLOCK_UNTIL(stateOf(controller, "radio") == ServiceState::Backoff);
            QVERIFY(!mirror.value());
            VERIFY_OK(controller.startService("radio"));
            BLOCK_UNTIL(mirror.value());
        }
        QVERIFY(!mirror.value());
    }

    void mirrorIsEmptyWhileTheThreadDoesNotAnswer()
    {
        Warnings::allowAbout("radio");
        const Rig rig;
        const Gate gate;
        const Mirror<int> mirror = rig.mirror();
        std::optional<int> shown;
        const Window window;
        mirror.onChanged(&window, [&](std::optional<int> gain) { shown = gain; });
        Service service = rig.service();
        service.probeInterval = 20ms;
        service.probeTimeout = 100ms;
        Controller controller;
        const QScopeGuard release([&] { gate.open(); });
        VERIFY_OK(bringUp(controller, {service}));
        WAIT_UNTIL(shown);
        rig.hangAt(gate);
        BLOCK_UNTIL(gate.isReached() && !mirror.value());
        WAIT_UNTIL(!shown);
        gate.open();
        WAIT_UNTIL(shown && mirror.value());
    }

    void mirrorIsReadWithoutWaitingForABusyWorker()
    {
        const Rig rig;
        const Gate gate;
        const Mirror<int> mirror = rig.mirror();
        Service service = rig.service();
        service.probeTimeout = Never;
        Controller controller;
        const QScopeGuard release([&] { gate.open(); });
        VERIFY_OK(bringUp(controller, {service}));
        BLOCK_UNTIL(mirror.value());
        rig.hangAt(gate);
        BLOCK_UNTIL(gate.isReached());
        std::optional<int> seen;
        std::thread([&] { seen = mirror.value(); }).join();
        QCOMPARE(seen, 0);
        QVERIFY(!rig.mirror().value());

        controller.stop();
        BLOCK_UNTIL(!mirror.value());
    }

    void mirrorKeepsTheValueOfAnUnhealthyWorkerThatAnswers()
    {
        Warnings::allowAbout("radio");
        const Rig rig;
        const Mirror<int> mirror = rig.mirror();
        Service service = rig.service();
        service.status = returns(CheckResult(Health::Unhealthy, "no signal"));
        Controller controller;
        VERIFY_OK(bringUp(controller, {service}));
        QVERIFY(refresh(controller));
        rig.handle.post(&Radio::setGain, 4);
        BLOCK_UNTIL(mirror.value() == 4);
    }

    void observersOfEveryShapeHearTheMirror()
    {
        const Rig rig;
        const Mirror<int> mirror = rig.mirror();
        Window window;
        QObject *const receiver = &window;
        std::optional<int> given;
        std::optional<int> fetched;
        mirror.onChanged(&window, &Window::showGain);
        mirror.onChanged(receiver, [&](const std::optional<int> &gain) { given = gain; });
        mirror.onChanged(receiver, [&] { fetched = mirror.value(); });
        Controller controller;
        VERIFY_OK(bringUp(controller, {rig.service()}));
        WAIT_UNTIL(window.gains.endsWith(0) && given == 0 && fetched == 0);
        rig.handle.post(&Radio::setGain, 4);
        WAIT_UNTIL(window.gains.endsWith(4) && given == 4 && fetched == 4);
        VERIFY_OK(resultOf(controller.stopService("radio")));
        WAIT_UNTIL(!given && !fetched);
        QCOMPARE(window.gains, QList({0, 4}));
    }

    void frozenObserverGetsOnlyTheLatest()
    {
        const Rig rig;
        const Mirror<int> mirror = rig.mirror();
        Controller controller;
        VERIFY_OK(bringUp(controller, {rig.service()}));
        BLOCK_UNTIL(mirror.value());
        Window window;
        mirror.onChanged(&window, &Window::showGain);
        for (int gain = 1; gain <= 1000; ++gain)
            rig.handle.post(&Radio::setGain, gain);
        BLOCK_UNTIL(mirror.value() == 1000);
        QVERIFY(window.gains.isEmpty());
        WAIT_COMPARE(window.gains, QList({1000}));
    }

    void observerHearsThatTheControllerHasGone()
    {
        const Rig rig;
        std::optional<int> shown;
        const Window window;
        rig.mirror().onChanged(&window, [&](std::optional<int> gain) { shown = gain; });
        {
            Controller controller;
            VERIFY_OK(bringUp(controller, {rig.service()}));
            WAIT_UNTIL(shown);
        }
        WAIT_UNTIL(!shown);
    }

    void observerHearsOfAStuckRunThatIsAbandoned()
    {
        Warnings::expectAbout("radio");
        const Rig rig;
        const Gate gate;
        std::optional<int> shown;
        const Window window;
        rig.mirror().onChanged(&window, [&](std::optional<int> gain) { shown = gain; });
        Controller controller({.shutdownTimeout = 50ms});
        const QScopeGuard release([&] { gate.open(); });
        VERIFY_OK(bringUp(controller, {traced(rig.service(), rig.log)}));
        WAIT_UNTIL(shown);
        rig.hangAt(gate);
        BLOCK_UNTIL(gate.isReached());
        QVERIFY(!shutDown(controller).isComplete());
        WAIT_UNTIL(!shown);
        gate.open();
        BLOCK_UNTIL(rig.log.contains("radio deleted"));
    }

    void mirrorFollowsItsHandleToALaterChild()
    {
        const Rig rig;
        std::optional<int> shown;
        const Window window;
        rig.mirror().onChanged(&window, [&](std::optional<int> gain) { shown = gain; });
        Supervisor supervisor;
        VERIFY_OK(supervisor.start());
        for (int gain = 1; gain <= 3; ++gain) {
            rig.handle.set(&Radio::setGain, gain);
            VERIFY_OK(supervisor.attach(rig.service()));
            WAIT_UNTIL(shown == gain);
            VERIFY_OK(resultOf(supervisor.detach("radio")));
            WAIT_UNTIL(!shown);
        }
    }

    void observerMayGoAtAnyMoment()
    {
        const Rig rig;
        const Mirror<int> mirror = rig.mirror();
        Controller controller;
        VERIFY_OK(bringUp(controller, {rig.service()}));
        Window deaf;
        QVERIFY(disconnect(mirror.onChanged(&deaf, &Window::showGain)));
        const auto token = std::make_shared<int>();
        for (int gain = 1; gain <= 100; ++gain) {
            const Window window;
            rig.mirror().onChanged(&window, [token] {});
            rig.handle.post(&Radio::setGain, gain);
            if (gain % 3 == 0)
                QCoreApplication::processEvents();
        }
        WAIT_UNTIL(mirror.value() == 100 && token.use_count() == 1);
        QVERIFY(deaf.gains.isEmpty());
    }

    void getterIsNotCalledInsideItsSignal()
    {
        const Rig rig;
        const Log log = rig.log;
        const auto getter = [log](Radio &radio) {
            log.add("read " + QString::number(radio.gain()));
            return QString::number(radio.gain()).toStdString();
        };
        const Mirror<std::string> mirror = rig.handle.mirror(getter, &Radio::gainChanged);
        Controller controller;
        VERIFY_OK(bringUp(controller, {rig.service()}));
        BLOCK_UNTIL(mirror.value());
        rig.handle.post([](Radio &radio) {
            radio.setGain(1);
            radio.setGain(2);
        });
        BLOCK_UNTIL(mirror.value() == "2");
        QVERIFY(!log.contains("read 1"));
    }

    void getterThatThrowsEmptiesOnlyTheMirror()
    {
        Warnings::expectAbout("boom");
        const Rig rig;
        const auto getter = [](Radio &radio) {
            return radio.gain() == 1 ? throws<int>()() : radio.gain();
        };
        const Mirror<int> mirror = rig.handle.mirror(getter, &Radio::gainChanged);
        Controller controller;
        VERIFY_OK(bringUp(controller, {rig.service()}));
        BLOCK_UNTIL(mirror.value());
        rig.handle.post(&Radio::setGain, 1);
        BLOCK_UNTIL(!mirror.value());
        rig.handle.post(&Radio::setGain, 2);
        BLOCK_UNTIL(mirror.value() == 2);
    }

    void mirrorOfNothingStaysEmpty()
    {
        const Mirror<int> mirror;
        QVERIFY(!mirror.value());
        QVERIFY(!mirror.onChanged(this, [] {}));
        QVERIFY(!Rig().mirror().value());
    }

    void readinessWaitsForTheStartAndTheProbe()
    {
        Warnings::allowAbout("pinpad");
        const Shared<CheckResult> answer({Health::Unhealthy, "warming up"});
        Controller controller;
        VERIFY_OK(addAll(controller, {idle("locks"), probed("pinpad", answer)}));
        const QFuture<Error> locks = controller.whenReady("locks");
        const QFuture<Error> pinpad = controller.whenReady("pinpad");
        const QFuture<Error> group = controller.whenReady();
        QVERIFY(!locks.isFinished() && !infoOf(controller, "locks").ready);
        VERIFY_OK(controller.start());
        VERIFY_OK(resultOf(locks));
        QVERIFY(infoOf(controller, "locks").ready);
        BLOCK_UNTIL(stateOf(controller, "pinpad") == ServiceState::Running);
        QVERIFY(refresh(controller));
        QVERIFY(!pinpad.isFinished() && !group.isFinished());
        QVERIFY(!infoOf(controller, "pinpad").ready);

        answer.set({Health::Degraded, "low on paper"});
        QVERIFY(refresh(controller));
        VERIFY_OK(resultOf(pinpad));
        VERIFY_OK(resultOf(group));
        QVERIFY(controller.isReady());
        QVERIFY(controller.whenReady().isFinished() && controller.whenReady("pinpad").isFinished());
    }

    void readinessWaitsThroughRestarts()
    {
        Warnings::expectAbout("not yet");
        Controller controller;
        VERIFY_OK(launch(controller, {restarting({.name = "db", .start = failsAtFirst(3)}, 1ms)}));
        const QFuture<Error> group = controller.whenReady();
        VERIFY_OK(resultOf(controller.whenReady("db")));
        VERIFY_OK(resultOf(group));
        QCOMPARE(infoOf(controller, "db").restartCount, 3);
    }

    void readinessAfterARestartIsThatOfTheNewRun()
    {
        const Rig rig;
        Controller controller;
        VERIFY_OK(bringUp(controller, {rig.service()}));
        for (int run = 2; run <= 20; ++run) {
            VERIFY_OK(controller.restartService("radio"));
            VERIFY_OK(resultOf(controller.whenReady(run % 2 ? "radio" : "")));
            QCOMPARE(rig.log.entries().size(), run);
        }
    }

    void completedServiceIsReady()
    {
        Controller controller;
        VERIFY_OK(launch(controller, {{.name = "migrate", .run = returns()}}));
        BLOCK_UNTIL(stateOf(controller, "migrate") == ServiceState::Completed);
        VERIFY_OK(resultOf(controller.whenReady("migrate")));
        VERIFY_OK(resultOf(controller.whenReady()));
        QVERIFY(infoOf(controller, "migrate").ready);
    }

    void readinessIsNotComing_data()
    {
        QTest::addColumn<QString>("how");
        QTest::addColumn<bool>("isSupervisor");
        for (const char *how : {"fails", "stops", "is switched off", "begins off"}) {
            QTest::addRow("%s in a controller", how) << how << false;
            QTest::addRow("%s in a supervisor", how) << how << true;
        }
    }

    void readinessIsNotComing()
    {
        QFETCH(QString, how);
        QFETCH(bool, isSupervisor);
        Warnings::allowAbout("db");
        Service db{.name = "db", .start = returns(Error("no disk"))};
        if (how == "stops")
            db.isExpectedError = returns(true);
        if (how == "is switched off")
            db.restartPolicy = retry(1, Never);
        db.autoStart = how != "begins off";

        Controller controller;
        Supervisor supervisor;
        ServiceGroup &group = isSupervisor ? static_cast<ServiceGroup &>(supervisor) : controller;
        for (const Service &service :
             {db, Service{.name = "web", .dependsOn = {"db"}, .start = returns()}}) {
            VERIFY_OK(isSupervisor ? supervisor.attach(service) : controller.addService(service));
        }
        // A Supervisor does not wait for children that are off.
        QStringList names{"db", "web"};
        if (!isSupervisor || !how.endsWith("off"))
            names.append(QString());
        QList<QFuture<Error>> early;
        for (const QString &name : std::as_const(names))
            early.append(group.whenReady(name));
        VERIFY_OK(isSupervisor ? supervisor.start() : controller.start());
        if (how == "is switched off") {
            BLOCK_UNTIL(stateOf(group, "db") == ServiceState::Backoff);
            VERIFY_OK(resultOf(group.stopService("db")));
        }
        for (const QFuture<Error> &future : std::as_const(early)) {
            QCOMPARE(kindOf(future), Kind::DependencyFailed);
            QVERIFY2(future.result().message().contains("db"),
                     qPrintable(future.result().message()));
        }
        for (const QString &name : std::as_const(names))
            QCOMPARE(kindOf(group.whenReady(name)), Kind::DependencyFailed);
    }

    void controllerWaitsForAnOptionalServiceOnlyAsADependency()
    {
        Warnings::allowAbout("absent");
        Service extra{.name = "extra", .start = returns(Error("absent"))};
        extra.importance = Importance::Optional;
        for (const bool isNeeded : {false, true}) {
            Service web = idle("web");
            if (isNeeded)
                web.dependsOn = {"extra"};
            Controller controller;
            VERIFY_OK(addAll(controller, {extra, web}));
            const QFuture<Error> ready = controller.whenReady();
            VERIFY_OK(controller.start());
            QCOMPARE(kindOf(ready), isNeeded ? Kind::DependencyFailed : Kind::NoError);
        }
    }

    void controllerIsNotReadyWithAServiceThatIsAddedOff()
    {
        Controller controller;
        const QFuture<Error> ready = controller.whenReady();
        VERIFY_OK(launch(controller, {off(idle("spare"))}));
        QCOMPARE(kindOf(ready), Kind::DependencyFailed);
    }

    void supervisorDoesNotWaitForChildrenThatAreOff()
    {
        Supervisor supervisor;
        VERIFY_OK(supervisor.attach(idle("db")));
        VERIFY_OK(supervisor.attach(off(idle("spare"))));
        VERIFY_OK(supervisor.attach({.name = "slow", .start = untilCancelled()}));
        const QFuture<Error> ready = supervisor.whenReady();
        VERIFY_OK(supervisor.start());
        VERIFY_OK(resultOf(supervisor.whenReady("db")));
        QVERIFY(!ready.isFinished());
        VERIFY_OK(resultOf(supervisor.stopService("slow")));
        VERIFY_OK(resultOf(ready));
    }

    void failedChildIsToldWhileAnotherStillStarts()
    {
        Warnings::expectAbout("no disk");
        Supervisor supervisor;
        VERIFY_OK(supervisor.attach({.name = "db", .start = returns(Error("no disk"))}));
        VERIFY_OK(supervisor.attach({.name = "slow", .start = untilCancelled()}));
        const QFuture<Error> ready = supervisor.whenReady();
        VERIFY_OK(supervisor.start());
        QCOMPARE(kindOf(ready), Kind::DependencyFailed);
        QCOMPARE(kindOf(supervisor.whenReady()), Kind::DependencyFailed);
    }

    void groupWaitsForItsChecks()
    {
        Warnings::allowAbout("disk");
        const Shared<CheckResult> answer({Health::Unhealthy, "full"});
        Controller controller;
        VERIFY_OK(controller.addHealthCheck({.name = "disk", .check = answers(answer)}));
        VERIFY_OK(bringUp(controller, {idle("db")}));
        const QFuture<Error> ready = controller.whenReady();
        QVERIFY(refresh(controller));
        QVERIFY(!ready.isFinished());
        answer.set({});
        QVERIFY(refresh(controller));
        VERIFY_OK(resultOf(ready));
    }

    void emptyGroupIsReadyOnceItHasStarted()
    {
        Controller controller;
        Supervisor supervisor;
        const QList futures{controller.whenReady(), supervisor.whenReady()};
        QVERIFY(!futures[0].isFinished() && !futures[1].isFinished());
        VERIFY_OK(controller.start());
        VERIFY_OK(supervisor.start());
        for (const QFuture<Error> &future : futures)
            VERIFY_OK(resultOf(future));
    }

    void shutdownCancelsTheWait()
    {
        const Service slow{.name = "slow", .start = untilCancelled()};
        Controller controller;
        VERIFY_OK(launch(controller, {slow}));
        QList futures{controller.whenReady(), controller.whenReady("slow")};
        QVERIFY(shutDown(controller).isComplete());
        futures << controller.whenReady() << controller.whenReady("slow");
        {
            Controller neverStarted;
            Controller running;
            Supervisor unused;
            VERIFY_OK(neverStarted.addService(slow));
            VERIFY_OK(launch(running, {slow}));
            futures << neverStarted.whenReady() << neverStarted.whenReady("slow")
                    << running.whenReady() << unused.whenReady();
        }
        Supervisor stoppedFirst;
        futures << stoppedFirst.whenReady();
        stoppedFirst.stop();
        for (const QFuture<Error> &future : std::as_const(futures))
            QCOMPARE(kindOf(future), Kind::Cancelled);
    }

    void criticalFailureIsTheAnswerThoughItStopsTheController()
    {
        Warnings::expectAbout("no disk");
        Service db{.name = "db", .start = returns(Error("no disk"))};
        db.importance = Importance::Critical;
        Controller controller;
        VERIFY_OK(controller.addService(db));
        const QList futures{controller.whenReady("db"), controller.whenReady()};
        VERIFY_OK(controller.start());
        for (const QFuture<Error> &future : futures) {
            QCOMPARE(kindOf(future), Kind::DependencyFailed);
            QVERIFY(future.result().message().contains("no disk"));
        }
    }

    void unknownNameIsRefused()
    {
        const Controller controller;
        QCOMPARE(kindOf(controller.whenReady("db")), Kind::InvalidConfiguration);
    }

    void detachingEndsTheWaitForAChildAndFreesTheGroup()
    {
        Supervisor supervisor;
        VERIFY_OK(supervisor.attach(idle("quick")));
        VERIFY_OK(supervisor.attach({.name = "slow", .start = untilCancelled()}));
        VERIFY_OK(supervisor.start());
        VERIFY_OK(resultOf(supervisor.whenReady("quick")));
        const QFuture<Error> child = supervisor.whenReady("slow");
        const QFuture<Error> group = supervisor.whenReady();
        QVERIFY(!child.isFinished() && !group.isFinished());
        VERIFY_OK(resultOf(supervisor.detach("slow")));
        BLOCK_UNTIL(child.isFinished());
        QVERIFY(child.result());
        VERIFY_OK(resultOf(group));
    }

    void waitForAReplacedChildIsForItsSuccessor()
    {
        const Gate gate;
        const Counter starts;
        Supervisor supervisor;
        const QScopeGuard release([&] { gate.open(); });
        VERIFY_OK(supervisor.start());
        VERIFY_OK(supervisor.attach({.name = "port", .start = returns(), .stop = blocksAt(gate)}));
        VERIFY_OK(resultOf(supervisor.whenReady("port")));
        supervisor.detach("port");
        VERIFY_OK(supervisor.attach({.name = "port", .start = failsAtFirst(0, starts)}));
        const QList futures{supervisor.whenReady("port"), supervisor.whenReady()};
        QVERIFY(!futures[0].isFinished());
        QVERIFY(!futures[1].isFinished());
        gate.open();
        for (const QFuture<Error> &future : futures) {
            VERIFY_OK(resultOf(future));
            QCOMPARE(starts.value(), 1);
        }
    }

    void cancellingOneWaitLeavesTheOthers()
    {
        Controller controller;
        VERIFY_OK(controller.addService(idle("db")));
        controller.whenReady("db").cancel();
        const QFuture<Error> kept = controller.whenReady("db");
        VERIFY_OK(controller.start());
        VERIFY_OK(resultOf(kept));
    }

    void readyIsARoleAndAProperty()
    {
        Warnings::allowAbout("pinpad");
        const Shared<CheckResult> answer;
        Controller controller;
        VERIFY_OK(controller.addService(probed("pinpad", answer)));
        ServiceModel model;
        model.setSource(&controller);
        QCOMPARE(model.roleNames().value(ServiceModel::ReadyRole), "ready");
        ServiceWatcher watcher;
        watcher.setSource(&controller);
        watcher.setName("pinpad");
        QList<bool> notified;
        connect(&watcher, &ServiceWatcher::readyChanged, &watcher,
                [&] { notified.append(watcher.isReady()); });
        const auto shows = [&](bool ready) {
            return model.data(model.index(0), ServiceModel::ReadyRole) == QVariant(ready)
                   && watcher.property("ready") == QVariant(ready)
                   && infoOf(controller, "pinpad").ready == ready;
        };
        WAIT_UNTIL(shows(false));
        VERIFY_OK(controller.start());
        WAIT_UNTIL(shows(true));
        answer.set({Health::Unhealthy, "busy"});
        QVERIFY(refresh(controller));
        WAIT_UNTIL(shows(false));
        QVERIFY(watcher.isRunning());
        answer.set({});
        QVERIFY(refresh(controller));
        WAIT_UNTIL(shows(true));
        QVERIFY(shutDown(controller).isComplete());
        WAIT_UNTIL(shows(false));
        QCOMPARE(notified, QList({true, false, true, false}));
    }

    void execTakesOverARunningController()
    {
        const Log log;
        Controller controller;
        VERIFY_OK(bringUp(controller, {traced(idle("db"), log)}));
        const QObject receiver;
        Controller::State atQuit = Controller::State::NeverStarted;
        connect(qApp, &QCoreApplication::aboutToQuit, &receiver,
                [&] { atQuit = controller.state(); });
        post(&controller, [] { QCoreApplication::exit(3); });
        QCOMPARE(exec(controller), 3);
        QCOMPARE(atQuit, Controller::State::Running);
        QCOMPARE(controller.outcome()->cause, Outcome::Cause::Quit);
        QCOMPARE(log.text(), "db start, db stop, db deleted");
    }

    void execEndsWithARunningController()
    {
        Controller controller({.stopOnQuit = false});
        VERIFY_OK(bringUp(controller, {idle("db")}));
        post(&controller, [&] { controller.stop(); });
        QCOMPARE(exec(controller), 0);
        QVERIFY(controller.stopsOnQuit());
    }

    void execReportsAControllerThatStoppedUnheard()
    {
        Warnings::allowAbout("no licence");
        Controller controller;
        VERIFY_OK(bringUp(controller, {idle("db")}));
        controller.stopWithError(Error("no licence"));
        BLOCK_UNTIL(controller.done().isFinished());
        QCOMPARE(exec(controller), 1);

        Controller job;
        VERIFY_OK(launch(job, {{.name = "job", .run = returns(), .runToCompletion = true}}));
        BLOCK_UNTIL(job.done().isFinished());
        QCOMPARE(exec(job), 0);
    }

    void execRefusesAControllerThatHasEmittedStopped()
    {
        Warnings::expectAbout("start");
        Controller controller;
        VERIFY_OK(bringUp(controller, {idle("db")}));
        QVERIFY(shutDown(controller).isComplete());
        QCOMPARE(exec(controller), 1);
    }
};

QTEST_GUILESS_MAIN(tst_Bindings)
#include "tst_bindings.moc"
