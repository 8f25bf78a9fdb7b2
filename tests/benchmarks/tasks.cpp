// Many timers, and many suspended tasks, in services on shared threads.

#include "measure.h"

#include <Steward/Task>

using namespace Steward;
using namespace std::chrono_literals;

namespace {

constexpr int Services = 10;

// From the start until each of `count` has counted down once, and then through the shutdown.
double millisecondsFor(int count, void (*begin)(const Context &, int number, Latch &))
{
    SharedThreads threads;
    Latch turns(count);
    const auto start = [&](const Context &context) {
        for (int number = 0; number < count / Services; ++number)
            begin(context, number, turns);
        return Error();
    };
    const auto work = [&] {
        Controller controller({.shutdownTimeout = 10min});
        for (int i = 0; i < Services; ++i)
            require(controller.addService(
                {.name = QString::number(i), .start = start, .thread = threads.forChild(i)}));
        require(controller.start());
        turns.wait();
    };
    return microseconds(work) / 1'000;
}

// Mixed intervals are what makes many QTimers slow.
Duration intervalOf(int number)
{
    return 1ms + Duration(number % 3);
}

void beginTimer(const Context &context, int number, Latch &turns)
{
    context.every(intervalOf(number), [&turns, hasFired = false]() mutable {
        if (!std::exchange(hasFired, true))
            turns.countDown();
    });
}

Task<> sleepTwice(Context context, int number, Latch *turns)
{
    co_await context.delay(intervalOf(number));
    turns->countDown();
    co_await context.delay(1h);
}

void beginTask(const Context &context, int number, Latch &turns)
{
    context.spawn(sleepTwice(context, number, &turns));
}

} // namespace

Comparison tenTimesAsManyTimers()
{
    return tenTimesAsMany(
        5, [](int count) { return millisecondsFor(count, beginTimer); }, 10'000);
}

Comparison tenTimesAsManyTasks()
{
    return tenTimesAsMany(
        5, [](int count) { return millisecondsFor(count, beginTask); }, 10'000);
}
