// One round of health checks that answer at once.

#include "measure.h"

using namespace Steward;
using namespace std::chrono_literals;

namespace {

double millisecondsForRound(int count)
{
    Controller controller;
    for (int i = 0; i < count; ++i) {
        require(controller.addHealthCheck(
            {.name = QString::number(i),
             .check = [](const std::stop_token &) { return CheckResult(); },
             .interval = 1h,
             .timeout = 1h}));
    }
    require(controller.start());
    sleepUntilReady(controller);
    return microseconds([&] { controller.refreshHealth().waitForFinished(); }) / 1'000;
}

} // namespace

Comparison roundOfTenTimesAsManyChecks()
{
    return tenTimesAsMany(5, millisecondsForRound, 1'000);
}
