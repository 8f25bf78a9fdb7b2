// Services with threads of their own, beside bare QThreads.

#include "measure.h"

#include <QThread>

using namespace Steward;

void runBareThreads(int count)
{
    struct Bare
    {
        QThread thread;
        QObject receiver;
    };
    std::vector<Bare> threads(count);
    Latch called(count);
    for (Bare &bare : threads) {
        bare.receiver.moveToThread(&bare.thread);
        bare.thread.start();
        QMetaObject::invokeMethod(&bare.receiver, [&] { called.countDown(); });
    }
    called.wait();
    for (Bare &bare : threads) {
        bare.thread.quit();
        bare.thread.wait();
    }
}

static void runServices(int count)
{
    Latch started(count);
    Controller controller;
    for (int i = 0; i < count; ++i) {
        require(controller.addService({.name = QString::number(i), .start = [&](const Context &) {
                                           started.countDown();
                                           return Error();
                                       }}));
    }
    require(controller.start());
    started.wait();
    controller.stop();
    controller.waitForStopped();
}

Comparison startAndStopBesideThreads()
{
    constexpr int Count = 100;
    return compare(
        41, [] { return microseconds([] { runServices(Count); }) / 1'000; },
        [] { return microseconds([] { runBareThreads(Count); }) / 1'000; });
}
