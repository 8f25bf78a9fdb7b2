// A call through a Handle, beside the same by hand.

#include "measure.h"

#include <QPromise>
#include <QThread>

using namespace Steward;

namespace {

constexpr int Calls = 2'000;

struct Tally : Worker
{
    Error start(Context) override { return {}; }
    int next() { return ++count; }

    int count = 0;
};

void callThroughHandle()
{
    const Handle<Tally> handle;
    Controller controller;
    require(
        controller.addService(handle.service("tally", [] { return std::make_unique<Tally>(); })));
    require(controller.start());
    while (!controller.isReady())
        std::this_thread::yield();
    for (int i = 0; i < Calls; ++i)
        require(handle.call(&Tally::next).result().error);
}

void callByHand()
{
    QThread thread;
    Tally tally;
    tally.moveToThread(&thread);
    thread.start();
    for (int i = 0; i < Calls; ++i) {
        const auto promise = std::make_shared<QPromise<int>>();
        promise->start();
        const QFuture<int> future = promise->future();
        QMetaObject::invokeMethod(&tally, [&tally, promise] {
            promise->addResult(tally.next());
            promise->finish();
        });
        if (future.result() != i + 1)
            qFatal("A call was lost");
    }
    thread.quit();
    thread.wait();
}

} // namespace

Comparison callBesideQueuedCall()
{
    return compare(
        41, [] { return microseconds(callThroughHandle) / Calls; },
        [] { return microseconds(callByHand) / Calls; });
}
