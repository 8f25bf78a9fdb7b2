// A start that fails, and is retried with no backoff.

#include "measure.h"

#include <QThread>

using namespace Steward;

namespace {

constexpr int Restarts = 1'000;

double restartUnderSteward()
{
    const auto work = [] {
        Latch recovered(1);
        Controller controller;
        require(controller.addService(crashLoop(Restarts, recovered)));
        require(controller.start());
        recovered.wait();
    };
    return microseconds(work) / Restarts;
}

} // namespace

Comparison restartBesideNewThreads()
{
    const auto newThreads = [] {
        for (int i = 0; i < Restarts; ++i)
            runBareThreads(1);
    };
    return compare(15, restartUnderSteward, [&] { return microseconds(newThreads) / Restarts; });
}

Comparison restartBesideOtp()
{
    return compare(9, warm(restartUnderSteward),
                   [] { return underOtp("restarts", Restarts) / Restarts; });
}
