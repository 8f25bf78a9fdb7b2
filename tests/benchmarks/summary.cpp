// A HealthSummary that follows a Supervisor while its children are attached and start.

#include "measure.h"

#include <QCoreApplication>

using namespace Steward;

namespace {

// The later half fails, so the summary has children to name, and they are not the first rows.
double attachAndSumUp(int count)
{
    const int healthy = count / 2;
    SharedThreads threads;
    Supervisor supervisor;
    HealthSummary summary;
    summary.setSource(&supervisor);
    require(supervisor.start());

    const auto work = [&] {
        for (int i = 0; i < count; ++i) {
            const Error result = i < healthy ? Error() : Error("cannot open the port");
            require(supervisor.attach({.name = QString::number(i),
                                       .start = [result](const Context &) { return result; },
                                       .restartPolicy = {.maxRestarts = 1,
                                                         .initialBackoff = std::chrono::hours(1),
                                                         .maxBackoff = std::chrono::hours(1)},
                                       .thread = threads.forChild(i)}));
        }
        while (summary.healthyCount() < healthy || summary.unhealthyCount() < count - healthy)
            QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
    };
    return microseconds(work) / 1'000;
}

} // namespace

Comparison summaryOfTenTimesAsMany()
{
    return tenTimesAsMany(9, attachAndSumUp, 1'000);
}
