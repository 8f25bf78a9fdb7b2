// A plain QObject as a service, and connections that last through restarts.

#include "futures.h"
#include "testing.h"
#include "threads.h"

#include <Steward/Handle>

using namespace Testing;
using enum ServiceState;

struct Reading // unknown to Qt's meta-type system
{
    int value;
};

class Sensor : public QObject
{
    Q_OBJECT

public:
    explicit Sensor(Log log = {}) : m_log(std::move(log))
    {
        connect(&m_port, &QObject::destroyed, this, [this] { m_log.add("heard its dying port"); });
    }
    ~Sensor() override { m_log.add("deleted on " + currentThreadName()); }

    void open()
    {
        post(this, [this] { Q_EMIT opened(); });
    }
    void read(int value) { Q_EMIT measured({value}, "V", QPrivateSignal()); }

Q_SIGNALS:
    void opened();
    void measured(const Reading &reading, const QString &unit, QPrivateSignal);

private:
    Log m_log;
    QObject m_port{this};
};

class Display : public QObject
{
    Q_OBJECT

public:
    void show(const Reading &reading) { shown.append(reading.value); }

    QList<int> shown;
};

namespace {

Service sensorService(const Handle<Sensor> &handle, const Hooks<Sensor> &hooks = {},
                      const Log &log = {})
{
    return handle.service(
        "sensor", [log] { return std::make_unique<Sensor>(log); }, hooks);
}

Error read(const Handle<Sensor> &handle, int value)
{
    return resultOf(handle.call([value](Sensor &sensor) { sensor.read(value); })).error;
}

} // namespace

class tst_Hooks : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void init() { Warnings::watch(); }
    void cleanup() { Warnings::verify(); }

    void aPlainObjectIsStartedProbedAndStopped()
    {
        const Log log;
        const Handle<Sensor> handle;
        const Hooks<Sensor> hooks{.start =
                                      [log](Sensor &sensor, const Context &context) {
                                          log.add("start on " + currentThreadName());
                                          context.startedWhen(
                                              QtFuture::connect(&sensor, &Sensor::opened));
                                          sensor.open();
                                          return Error();
                                      },
                                  .stop =
                                      [log](Sensor &, QDeadlineTimer) {
                                          log.add("stop");
                                          return Error();
                                      },
                                  .status = returns(CheckResult(Health::Degraded, "drifting"))};
        Controller controller;
        VERIFY_OK(bringUp(controller, {sensorService(handle, hooks, log)}));
        QVERIFY(refresh(controller));
        QCOMPARE(infoOf(controller, "sensor").healthMessage, "drifting");
        VERIFY_OK(read(handle, 1));
        QVERIFY(shutDown(controller).isComplete());
        QCOMPARE(log.text(), "start on sensor, stop, deleted on sensor");
    }

    void anObjectThatDeletesItselfFailsTheRun()
    {
        Warnings::expectAbout("deleted");
        const Counter stops;
        const Handle<Sensor> handle;
        const auto stop = [stops](Sensor &, QDeadlineTimer) {
            return stops.next() ? Error() : Error("never");
        };
        Controller controller;
        VERIFY_OK(bringUp(controller, {sensorService(handle, {.stop = stop})}));
        handle.post(&Sensor::deleteLater);
        BLOCK_UNTIL(stateOf(controller, "sensor") == Failed);
        QCOMPARE(stops.value(), 0);
        QVERIFY(handle.connect(&Sensor::opened, this, [] {}));
    }

    void aFactoryThatGivesNullFailsTheRun()
    {
        Warnings::expectAbout("null");
        Controller controller;
        VERIFY_OK(launch(controller, {Handle<Sensor>().service(
                                         "a", [] { return std::unique_ptr<Sensor>(); }, {})}));
        BLOCK_UNTIL(stateOf(controller, "a") == Failed);
    }

    void oneConnectionHearsEveryRunFromItsStart()
    {
        const Handle<Sensor> handle;
        Display display;
        handle.connect(&Sensor::measured, &display, &Display::show);
        const auto start = [](Sensor &sensor, const Context &) {
            sensor.read(0);
            return Error();
        };
        Controller controller;
        VERIFY_OK(launch(controller, {sensorService(handle, {.start = start})}));
        VERIFY_OK(read(handle, 1));
        VERIFY_OK(controller.restartService("sensor"));
        VERIFY_OK(read(handle, 2));
        QVERIFY(display.shown.isEmpty());
        WAIT_COMPARE(display.shown, QList<int>({0, 1, 0, 2}));
    }

    void aLateConnectionHearsTheLiveWorkerUntilItIsEnded()
    {
        const Handle<Sensor> handle;
        Controller controller;
        VERIFY_OK(bringUp(controller, {sensorService(handle)}));
        QStringList heard;
        const QMetaObject::Connection connection =
            handle.connect(&Sensor::measured, this, [&](Reading reading, const QString &unit) {
                heard.append(QString::number(reading.value) + unit);
            });
        VERIFY_OK(read(handle, 5));
        WAIT_COMPARE(heard, QStringList("5V"));

        QVERIFY(disconnect(connection));
        VERIFY_OK(read(handle, 6));
        QVERIFY(shutDown(controller).isComplete());
        QCOMPARE(heard, QStringList("5V"));
    }

    void receiversMayGoAtAnyMomentAndLeaveNothing()
    {
        Warnings::allowAbout("again");
        const Handle<Sensor> handle;
        const auto start = [](Sensor &sensor, const Context &) {
            sensor.read(0);
            return Error("again");
        };
        Service service = sensorService(handle, {.start = start});
        service.restartPolicy = retry(RestartPolicy::Unlimited);
        Controller controller;
        VERIFY_OK(launch(controller, {service}));

        const auto captured = std::make_shared<int>(0);
        for (int i = 0; i < 2'000 || *captured == 0; ++i) {
            QObject receiver;
            handle.connect(&Sensor::measured, &receiver, [captured] { ++*captured; });
            if (i % 2 == 0)
                QCoreApplication::processEvents();
        }
        QCOMPARE(shutDown(controller).error, Error());
        QCOMPARE(captured.use_count(), 1);
    }
};

QTEST_GUILESS_MAIN(tst_Hooks)
#include "tst_hooks.moc"
