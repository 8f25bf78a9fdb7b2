#include "testing.h"

#include <Steward/Steward>

#include <QMetaMethod>
#include <QPointer>
#include <QScopeGuard>
#include <QTimer>

using namespace Testing;

class Thermometer : public Worker
{
    Q_OBJECT
    Q_PROPERTY(int temperature READ temperature NOTIFY changed)
    Q_PROPERTY(QString unit MEMBER unit NOTIFY unitChanged)
    Q_PROPERTY(int serial MEMBER value CONSTANT)

public:
    explicit Thermometer(int first = 20, Counter reads = {}) : value(first), reads(std::move(reads))
    {
    }

    Error start(Context) override { return {}; }
    Error stop(QDeadlineTimer) override { return whenStopping ? whenStopping() : Error(); }

    // Gives -1 on any thread but its own.
    int temperature() const
    {
        reads.next();
        return std::this_thread::get_id() == home ? value : -1;
    }
    void set(int to)
    {
        value = to;
        Q_EMIT changed();
    }
    bool isWatched() const
    {
        return isSignalConnected(QMetaMethod::fromSignal(&Thermometer::changed));
    }
    void fail() { context().fail(Error("unplugged")); }

    int value;
    QString unit = "C";
    Counter reads;
    std::function<Error()> whenStopping;
    const std::thread::id home = std::this_thread::get_id();

Q_SIGNALS:
    void changed();
    void unitChanged();
};

struct Wrapped
{
    Q_GADGET
    Q_PROPERTY(QObject *object MEMBER object)

public:
    QObject *object = nullptr;
};

// No Worker, and most of its properties cannot be shown.
class Awkward : public QObject
{
    Q_OBJECT
    Q_PROPERTY(int broken READ broken NOTIFY changed)
    Q_PROPERTY(QObject *self READ self NOTIFY changed)
    Q_PROPERTY(QList<QObject *> list READ list NOTIFY changed)
    Q_PROPERTY(QPointer<QObject> tracked READ self NOTIFY changed)
    Q_PROPERTY(QVariant hidden READ hidden NOTIFY changed)
    Q_PROPERTY(Wrapped wrapped READ wrapped NOTIFY changed)
    Q_PROPERTY(QList<double> samples READ samples NOTIFY changed)
    Q_PROPERTY(QVariantMap settings READ settings NOTIFY changed)
    Q_PROPERTY(Steward::Error error READ error NOTIFY changed)

public:
    int broken() const { throw std::runtime_error("boom"); }
    QObject *self() { return this; }
    QList<QObject *> list() { return {this}; }
    QVariant hidden()
    {
        return QVariantMap{{"deep", QVariantList{1, QVariant::fromValue(self())}}};
    }
    Wrapped wrapped() { return {this}; }
    QList<double> samples() const { return {1, 2}; }
    QVariantMap settings() const { return {{"ports", QVariantList{1, "two"}}}; }
    Error error() const { return Error("outer", Error("inner")); }

Q_SIGNALS:
    void changed();
};

namespace {

Service thermometer(const QString &name, int first = 20)
{
    return workerService(name, [first] { return std::make_unique<Thermometer>(first); });
}

// Changes as fast as it can, for as long as it lives.
Service restless(const QString &name)
{
    return workerService(name, [] {
        auto worker = std::make_unique<Thermometer>();
        auto *timer = new QTimer(worker.get());
        QObject::connect(timer, &QTimer::timeout, worker.get(),
                         [self = worker.get()] { self->set(self->value + 1); });
        timer->start(0);
        return worker;
    });
}

struct Watcher : ServiceWatcher
{
    Watcher(ServiceGroup *group, const QString &name)
    {
        setSource(group);
        setName(name);
    }

    int temperature() const { return properties().value("temperature").toInt(); }
};

// A controller whose "probe" the test can reach. Its first run reads 20, the next 40, and so on.
struct Bench
{
    Bench()
    {
        const auto build = [reads = reads, runs = Counter()] {
            return std::make_unique<Thermometer>(20 * runs.next(), reads);
        };
        VERIFY_OK(bringUp(controller, {handle.service("probe", build)}));
    }

    template <class F>
    auto call(F function) const
    {
        const auto future = handle.call(function, Patience);
        blockUntil([&] { return future.isFinished(); });
        return future.result();
    }
    void set(int value) const
    {
        VERIFY_OK(call([value](Thermometer &probe) { probe.set(value); }).error);
    }
    bool isWatched() const
    {
        const Shared<bool> answer;
        call([answer](Thermometer &probe) { answer.set(probe.isWatched()); });
        return answer.get();
    }

    Counter reads;
    Handle<Thermometer> handle;
    Controller controller;
};

} // namespace

class tst_ServiceWatcher : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void init() { Warnings::watch(); }
    void cleanup() { Warnings::verify(); }

    void mirrorsTheNotifyingProperties()
    {
        Bench bench;
        const Watcher watcher(&bench.controller, "probe");
        QVERIFY(watcher.isRunning());
        QCOMPARE(watcher.info().name, "probe");
        WAIT_COMPARE(watcher.properties(), (QVariantMap{{"temperature", 20}, {"unit", "C"}}));
        bench.set(21);
        WAIT_COMPARE(watcher.temperature(), 21);
    }

    void switchesAndRestarts()
    {
        Controller controller;
        Watcher watcher(&controller, "probe");
        Log log;
        connect(&watcher, &ServiceWatcher::runningChanged, this, [&] {
            log.add(QString::number(watcher.isRunning())
                    + QString::number(watcher.properties().size()));
        });
        VERIFY_OK(launch(controller, {thermometer("probe")}));
        WAIT_COMPARE(watcher.temperature(), 20);

        QCOMPARE(watcher.stop(), QString());
        WAIT_COMPARE(watcher.info().state, ServiceState::Off);
        Warnings::expectAbout("probe");
        QVERIFY(!watcher.restart().isEmpty());
        QCOMPARE(watcher.start(), QString());
        WAIT_COMPARE(watcher.temperature(), 20);
        QCOMPARE(watcher.restart(), QString());
        WAIT_COMPARE(log.text(), "10, 00, 10, 00, 10");
    }

    void saysWhyItCannotAsk()
    {
        Controller controller;
        Watcher watcher(nullptr, "probe");
        QCOMPARE(watcher.start(), "the watcher has no source");
        watcher.setSource(&controller);
        QCOMPARE(watcher.stop(), "there is no service 'probe'");
        VERIFY_OK(controller.addService(idle("probe")));
        QCOMPARE(watcher.stop(), QString()); // before any signal
    }

    void isEmptyWhileAFailedRunIsStuck()
    {
        Warnings::allowAbout("probe");
        Bench bench;
        const Gate gate;
        const auto open = qScopeGuard([&] { gate.open(); });
        const Watcher watcher(&bench.controller, "probe");
        WAIT_COMPARE(watcher.temperature(), 20);
        bench.handle.post([gate](Thermometer &probe) {
            probe.whenStopping = blocksAt(gate);
            probe.fail();
        });
        WAIT_UNTIL(gate.isReached() && watcher.properties().isEmpty());
        QVERIFY(!watcher.isRunning());
    }

    void isNotRunningWhenAnEndEmptiesTheProperties()
    {
        Bench bench;
        const Watcher watcher(&bench.controller, "probe");
        WAIT_COMPARE(watcher.temperature(), 20);
        Log log;
        connect(&watcher, &ServiceWatcher::propertiesChanged, this, [&] {
            if (watcher.properties().isEmpty())
                log.add(watcher.isRunning() ? "running" : "down");
        });
        // This reading is delivered after its run has ended, and before the news of that.
        const int reads = bench.reads.value();
        bench.set(21);
        BLOCK_UNTIL(bench.reads.value() > reads);
        QVERIFY(bench.isWatched());
        VERIFY_OK(bench.controller.restartService("probe"));
        BLOCK_UNTIL(!bench.call([](Thermometer &) {}).error);
        WAIT_COMPARE(watcher.temperature(), 40);
        QCOMPARE(log.text(), "down");
    }

    void isEmptyWhileTheWorkerHangs()
    {
        Warnings::allowAbout("probe");
        Handle<Thermometer> handle;
        Service service = handle.service("probe", [] { return std::make_unique<Thermometer>(); });
        service.probeInterval = 20ms;
        service.probeTimeout = 50ms;
        Controller controller;
        VERIFY_OK(bringUp(controller, {service}));
        const Gate gate;
        const auto open = qScopeGuard([&] { gate.open(); });
        const Watcher watcher(&controller, "probe");
        WAIT_COMPARE(watcher.temperature(), 20);
        handle.post([gate](Thermometer &) { gate.pass(); });
        WAIT_UNTIL(gate.isReached() && watcher.properties().isEmpty());
        QVERIFY(watcher.isRunning());
        gate.open();
        WAIT_COMPARE(watcher.temperature(), 20);
        QCOMPARE(watcher.info().totalRestarts, 0);
    }

    void followsTheLatestRunAfterAFreeze()
    {
        Bench bench;
        const Watcher watcher(&bench.controller, "probe");
        WAIT_COMPARE(watcher.temperature(), 20);
        for (int restarts = 0; restarts < 40; ++restarts) {
            VERIFY_OK(bench.controller.restartService("probe"));
            BLOCK_UNTIL(!bench.call([](Thermometer &) {}).error);
        }
        WAIT_COMPARE(watcher.temperature(), 41 * 20);
    }

    void onlyTheLatestValueTravels()
    {
        Bench bench;
        const Watcher watcher(&bench.controller, "probe");
        WAIT_COMPARE(watcher.temperature(), 20);
        QList<int> seen;
        connect(&watcher, &ServiceWatcher::propertiesChanged, this,
                [&] { seen.append(watcher.temperature()); });
        for (int value = 1; value <= 3; ++value) {
            const int reads = bench.reads.value();
            bench.set(value);
            BLOCK_UNTIL(bench.reads.value() > reads);
        }
        QVERIFY(bench.isWatched()); // by now the last reading has been sent
        WAIT_COMPARE(watcher.temperature(), 3);
        QCOMPARE(seen, QList<int>{3});
    }

    void deliveriesArePaced()
    {
        Controller controller;
        VERIFY_OK(bringUp(controller, {restless("probe")}));
        const Stopwatch stopwatch;
        const Watcher watcher(&controller, "probe");
        int deliveries = 0;
        connect(&watcher, &ServiceWatcher::propertiesChanged, this, [&] { ++deliveries; });
        WAIT_UNTIL(deliveries >= 11);
        QVERIFY(stopwatch.elapsed() >= 10 * 33ms);
    }

    void nothingIsPaidWhileNobodyWatches()
    {
        Bench bench;
        bench.set(1);
        QVERIFY(!bench.isWatched());
        QCOMPARE(bench.reads.value(), 0);

        auto first = std::make_unique<Watcher>(&bench.controller, "probe");
        Watcher second(&bench.controller, "probe");
        WAIT_UNTIL(first->temperature() == 1 && second.temperature() == 1);
        first.reset();
        bench.set(2);
        WAIT_COMPARE(second.temperature(), 2);
        second.setName("another");
        QVERIFY(second.properties().isEmpty());
        WAIT_UNTIL(!bench.isWatched());
    }

    void leavesOutPointersAndGettersThatThrow()
    {
        Warnings::expectAbout("'broken'");
        const Handle<Awkward> handle;
        Controller controller;
        VERIFY_OK(bringUp(controller,
                          {handle.service("odd", [] { return std::make_unique<Awkward>(); }, {})}));
        const Watcher watcher(&controller, "odd");
        WAIT_COMPARE(watcher.properties().keys(), (QStringList{"error", "samples", "settings"}));
        QCOMPARE(stateOf(controller, "odd"), ServiceState::Running);
    }

    void followsAChildThatComesAndGoes()
    {
        Supervisor devices;
        Supervisor hub;
        Controller controller;
        Watcher watcher(&controller, "devices/usb/1/probe");
        VERIFY_OK(launch(controller, {devices.asService("devices")}));
        VERIFY_OK(devices.attach(hub.asService("usb/1")));
        QVERIFY(watcher.info().name.isEmpty());

        for (const int reading : {5, 6}) {
            VERIFY_OK(hub.attach(thermometer("probe", reading)));
            WAIT_COMPARE(watcher.temperature(), reading);
            QCOMPARE(watcher.stop(), QString());
            WAIT_COMPARE(stateOf(hub, "probe"), ServiceState::Off);
            hub.detach("probe");
            WAIT_UNTIL(watcher.info().name.isEmpty());
            QVERIFY(watcher.properties().isEmpty());
        }
    }

    void tellsCopiesOfOneServiceApart()
    {
        Service first = workerService("first", [] {
            return std::make_unique<Thermometer>(int(Context::current().name().size()));
        });
        Service second = first;
        second.name = "second";
        Controller controller;
        VERIFY_OK(bringUp(controller, {first, second, idle("plain")}));
        Watcher watcher(&controller, "first");
        WAIT_COMPARE(watcher.temperature(), 5);
        watcher.setName("second");
        QVERIFY(watcher.properties().isEmpty());
        WAIT_COMPARE(watcher.temperature(), 6);
        watcher.setName("plain");
        QVERIFY(shutDown(controller).isComplete());
        QVERIFY(watcher.properties().isEmpty());
    }

    void outlivesItsGroup()
    {
        auto controller = std::make_unique<Controller>();
        VERIFY_OK(bringUp(*controller, {restless("probe")}));
        const Watcher watcher(controller.get(), "probe");
        WAIT_UNTIL(watcher.temperature() > 0);
        int sourceChanges = 0;
        connect(&watcher, &ServiceWatcher::sourceChanged, this, [&] { ++sourceChanges; });
        controller.reset();
        QCOMPARE(sourceChanges, 1);
        QVERIFY(!watcher.source() && !watcher.isRunning() && watcher.properties().isEmpty());
    }

    void outlivesAWorkerThatDeletesItself()
    {
        Warnings::allowAbout("probe");
        Bench bench;
        const Watcher watcher(&bench.controller, "probe");
        WAIT_COMPARE(watcher.temperature(), 20);
        bench.call([](Thermometer &probe) {
            probe.set(1);
            probe.deleteLater();
        });
        WAIT_COMPARE(watcher.info().state, ServiceState::Failed);
        QVERIFY(watcher.properties().isEmpty());
    }

    void aSlotMayDeleteIt()
    {
        Controller controller;
        VERIFY_OK(controller.addService(restless("probe")));
        const QPointer early = new Watcher(&controller, "probe");
        const QPointer late = new Watcher(&controller, "probe");
        connect(early, &ServiceWatcher::infoChanged, this, [&] { delete early; });
        connect(late, &ServiceWatcher::propertiesChanged, this, [&] { delete late; });
        VERIFY_OK(controller.start());
        WAIT_UNTIL(!early && !late);
    }

    void watchersComeAndGoWhileRunsDo()
    {
        Controller controller;
        VERIFY_OK(bringUp(controller, {restless("probe")}));
        for (int round = 0; round < 200; ++round) {
            const Watcher watcher(&controller, "probe");
            if (round % 4 == 0)
                WAIT_UNTIL(watcher.temperature() > 0);
            if (round % 3 == 0)
                VERIFY_OK(controller.restartService("probe"));
            QCoreApplication::processEvents();
        }
        QVERIFY(shutDown(controller).isComplete());
    }
};

QTEST_GUILESS_MAIN(tst_ServiceWatcher)
#include "tst_servicewatcher.moc"
