// What a controller costs while its services just run.

#include "measure.h"
#include "processes.h"

#include <QDir>
#include <QThread>

#include <unistd.h>

using namespace Steward;
using namespace std::chrono_literals;

namespace {

class Running
{
public:
    Running(int count, QThread *thread)
    {
        for (int i = 0; i < count; ++i) {
            require(controller.addService({.name = QString::number(i),
                                           .status = [] { return CheckResult(); },
                                           .probeInterval = 1h,
                                           .thread = thread}));
        }
        require(controller.start());
        sleepUntilReady(controller);
    }

    double nanosecondsForReadiness() const
    {
        constexpr int Reads = 100'000;
        const auto read = [this] {
            for (int i = 0; i < Reads; ++i) {
                if (!controller.readiness().healthy)
                    qFatal("The controller is not ready");
            }
        };
        return microseconds(read) * 1'000 / Reads;
    }

    Controller controller;
};

double switchesOfOtherThreads()
{
    double switches = 0;
    const QStringList threads =
        QDir("/proc/self/task").entryList(QDir::Dirs | QDir::NoDotAndDotDot);
    for (const QString &thread : threads) {
        if (thread.toInt() != getpid()) {
            switches +=
                Testing::statusOf("self/task/" + thread.toLatin1(), "voluntary_ctxt_switches")
                    .toDouble();
        }
    }
    return switches;
}

double wakeUpsInThreeSeconds()
{
    QThread::msleep(200); // for the threads to fall asleep
    const double before = switchesOfOtherThreads();
    QThread::sleep(3);
    return switchesOfOtherThreads() - before;
}

} // namespace

Comparison readinessOfAHundredTimesAsMany()
{
    SharedThreads threads;
    const Running many(1'000, threads.forChild(0));
    const Running few(10, threads.forChild(1));
    return compare(
        21, [&] { return many.nanosecondsForReadiness(); },
        [&] { return few.nanosecondsForReadiness(); });
}

Comparison wakeUpsWhileIdle()
{
    const Running running(100, nullptr);
    return {wakeUpsInThreeSeconds()};
}

Comparison wakeUpsWhileWaiting()
{
    const auto start = [](const Context &) { return Error(); };
    Controller controller;
    require(controller.addService({.name = "root", .autoStart = false, .start = start}));
    for (int i = 0; i < 1'000; ++i)
        require(controller.addService({.name = QString::number(i),
                                       .dependsOn = {"root"},
                                       .start = start,
                                       .startTimeout = 1s}));
    require(controller.start());
    return {wakeUpsInThreeSeconds()};
}
