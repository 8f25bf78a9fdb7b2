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

double millisecondsToStop(int count, Service (*describe)(const QString &name))
{
    Controller controller({.shutdownTimeout = 10min});
    for (int i = 0; i < count; ++i)
        require(controller.addService(describe(QString::number(i))));
    require(controller.start());
    sleepUntilReady(controller);
    QThread::msleep(200); // for the threads and programs to fall asleep

    const auto stop = [&] {
        controller.stop();
        controller.waitForStopped();
    };
    const double elapsed = microseconds(stop);
    const Outcome outcome = controller.done().result();
    for (const UnfinishedService &unfinished : outcome.unfinished)
        require(unfinished.error);
    return elapsed / 1'000;
}

// A script with a child, so that its stop has to wait for the whole process group.
Service helper(const QString &name)
{
    return processService(name, {.program = "sh", .arguments = {"-c", "sleep 600 & wait"}});
}

Service worker(const QString &name)
{
    Service service = workerService(name, [] { return std::make_unique<Idle>(); });
    service.probeInterval = 1h;
    return service;
}

} // namespace

Comparison stopTenTimesAsManyHelpers()
{
    return tenTimesAsMany(
        3, [](int count) { return millisecondsToStop(count, helper); }, 50);
}

Comparison stopTenTimesAsManyWorkers()
{
    return tenTimesAsMany(
        3, [](int count) { return millisecondsToStop(count, worker); }, 1'000);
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
