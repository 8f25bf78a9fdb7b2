// Services that wait for others, with dependsOn.

#include "measure.h"

using namespace Steward;
using namespace std::chrono_literals;

namespace {

enum class Shape { Chain, Fan };

template <Shape shape>
double millisecondsToStartAndRestart(int count)
{
    SharedThreads threads;
    std::array<Latch, 2> rounds{Latch(count), Latch(count)};
    Controller controller({.shutdownTimeout = 10min});
    for (int i = 0; i < count; ++i) {
        const auto start = [&rounds, runs = 0](const Context &) mutable {
            rounds.at(runs++).countDown();
            return Error();
        };
        Service service{.name = QString::number(i), .start = start, .thread = threads.forChild(i)};
        if (i > 0)
            service.dependsOn = {QString::number(shape == Shape::Chain ? i - 1 : 0)};
        require(controller.addService(service));
    }
    const auto work = [&] {
        require(controller.start());
        rounds[0].wait();
        require(controller.restartService("0"));
        rounds[1].wait();
    };
    return microseconds(work) / 1'000;
}

} // namespace

Comparison restartAChainOfTenTimesAsMany()
{
    return tenTimesAsMany(5, millisecondsToStartAndRestart<Shape::Chain>, 1'000);
}

Comparison restartAFanOfTenTimesAsMany()
{
    return tenTimesAsMany(5, millisecondsToStartAndRestart<Shape::Fan>, 1'000);
}
