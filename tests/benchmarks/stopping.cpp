// The shutdown of a large controller, and the futures that report it.

#include "measure.h"
#include "memory.h"

using namespace Steward;
using namespace std::chrono_literals;

namespace {

struct Idle : Worker
{
    Error start(Context) override { return {}; }
};

// Every service is Running by the time that this begins to measure.
double millisecondsToStop(ServiceGroup &group, const std::function<void()> &beginStop)
{
    const auto isRunning = [](const ServiceInfo &info) {
        require(info.error);
        return info.state == ServiceState::Running;
    };
    while (!std::ranges::all_of(group.services(), isRunning))
        QThread::msleep(20);
    QThread::msleep(200); // for the threads and programs to fall asleep

    const double elapsed = microseconds([&] {
        beginStop();
        group.waitForStopped();
    });
    const Outcome outcome = group.done().result();
    for (const UnfinishedService &unfinished : outcome.unfinished)
        require(unfinished.error);
    return elapsed / 1'000;
}

// A Supervisor stops them all at once. Each is a script with a child, so that its stop has to wait
// for a whole process group.
double millisecondsToStopHelpers(int count)
{
    Supervisor supervisor;
    for (int i = 0; i < count; ++i) {
        require(supervisor.attach(processService(
            QString::number(i), {.program = "sh", .arguments = {"-c", "sleep 600 & wait"}})));
    }
    require(supervisor.start());
    return millisecondsToStop(supervisor, [&] { supervisor.stop(10min); });
}

Service worker(const QString &name)
{
    Service service = workerService(name, [] { return std::make_unique<Idle>(); });
    service.probeInterval = 1h;
    return service;
}

// A Controller stops them one after another.
double millisecondsToStopWorkers(int count)
{
    Controller controller({.shutdownTimeout = 10min});
    for (int i = 0; i < count; ++i)
        require(controller.addService(worker(QString::number(i))));
    require(controller.start());
    return millisecondsToStop(controller, [&] { controller.stop(); });
}

} // namespace

Comparison stopTenTimesAsManyHelpers()
{
    return tenTimesAsMany(3, millisecondsToStopHelpers, 50);
}

Comparison stopTenTimesAsManyWorkers()
{
    return tenTimesAsMany(3, millisecondsToStopWorkers, 1'000);
}

Comparison memoryOfDroppedFutures()
{
    Controller controller;
    require(controller.addService(worker("idle")));
    require(controller.start());
    sleepUntilReady(controller);

    const qint64 before = Testing::heapInUse();
    for (int i = 0; i < 1'000'000; ++i)
        controller.done();
    return {double(std::max<qint64>(Testing::heapInUse() - before, 0)) / (1'024 * 1'024)};
}
