// A test suite as an application would write it. Hours pass in milliseconds.

#include "thermometer.h"

#include <Steward/Test>

using namespace Steward;
using namespace Steward::Test;
using namespace std::chrono_literals;

static Service thermometerService(const Thermometer::ReadCelsius &read)
{
    Service service =
        workerService("thermometer", [read] { return std::make_unique<Thermometer>(read); });
    service.dependsOn = {"bus"};
    service.restartPolicy.maxRestarts = RestartPolicy::Unlimited;
    return service;
}

class tst_Thermometer : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void waitsForTheBus()
    {
        const auto clock = std::make_shared<ManualClock>();
        ScriptedService bus;
        bus.failStarts(2);
        Service busService = bus.service("bus");
        busService.restartPolicy.maxRestarts = 5;

        Controller controller({.clock = clock});
        const TransitionRecorder recorder(controller);
        QCOMPARE(controller.addService(busService), Error());
        QCOMPARE(controller.addService(thermometerService([] { return 4.0; })), Error());
        QCOMPARE(controller.start(), Error());

        clock->advance(2s); // the bus is tried at 0, 1 and 3 s
        STEWARD_COMPARE_STATES(recorder, "thermometer", Waiting);
        clock->advance(1s);
        STEWARD_COMPARE_STATES(recorder, "thermometer", Waiting, Starting, Running);
        QVERIFY(controller.isReady());
    }

    void pollsOnceAMinuteForAnHour()
    {
        const auto clock = std::make_shared<ManualClock>();
        std::atomic<int> reads = 0;
        Controller controller({.clock = clock});
        QCOMPARE(controller.addService(ScriptedService().service("bus")), Error());
        QCOMPARE(controller.addService(thermometerService([&] { return ++reads * 0.1; })), Error());
        QCOMPARE(controller.start(), Error());

        clock->advance(1h);
        QCOMPARE(reads, 61);
    }

    void recoversFromAnOutageAndThenReportsAWarmFridge()
    {
        const auto clock = std::make_shared<ManualClock>();
        const auto read = [clock]() -> std::optional<double> {
            if (clock->elapsed() < 1h)
                return 4.0;
            return clock->elapsed() < 2h ? std::nullopt : std::optional(11.0);
        };
        const ScriptedService bus;
        Controller controller({.clock = clock});
        const TransitionRecorder recorder(controller);
        QCOMPARE(controller.addService(bus.service("bus")), Error());
        QCOMPARE(controller.addService(thermometerService(read)), Error());
        QCOMPARE(controller.start(), Error());

        clock->advance(90min);
        QCOMPARE(controller.health(), Health::Unhealthy);
        QCOMPARE(recorder.failures("thermometer").last().error,
                 Error("the sensor does not answer"));

        clock->advance(31min);
        QCOMPARE(controller.status().entries.last(),
                 (HealthEntry{"thermometer", Health::Degraded, "too warm"}));
    }

    void aStuckBusIsNamedAtShutdown()
    {
        ScriptedService bus;
        bus.hang(ScriptedService::Step::Stop);
        Controller controller({.shutdownTimeout = 100ms});
        const TransitionRecorder recorder(controller);
        QCOMPARE(controller.addService(bus.service("bus")), Error());
        QCOMPARE(controller.start(), Error());
        STEWARD_TRY_COMPARE_STATES(recorder, "bus", Starting, Running);

        controller.stop();
        QVERIFY(controller.waitForStopped());
        STEWARD_COMPARE_STATES(recorder, "bus", Starting, Running, Stopping, Abandoned);
        QCOMPARE(controller.outcome()->unfinished.first().service, "bus");
    }
};

QTEST_GUILESS_MAIN(tst_Thermometer)
#include "tst_thermometer.moc"
