// Thousands of calls, posts and signals in flight, beside Qt's queued calls.

#include "measure.h"

#include <QCoreApplication>

#include <thread>

using namespace Steward;

namespace {

constexpr int InFlight = 5'000;
constexpr int Batches = 10;
using Payload = std::array<char, 4'096>;

class Counter : public Worker
{
    Q_OBJECT

public:
    Error start(Context) override { return {}; }
    int next() { return ++m_count; }
    void take(const Payload &payload) { m_count += payload.back(); }

    void emitAll()
    {
        for (int i = 0; i < InFlight; ++i)
            Q_EMIT counted(next());
    }

Q_SIGNALS:
    void counted(int count);

private:
    int m_count = 0;
};

// The two sides have the same functions, so that each row is written once.
class ThroughHandle
{
public:
    ThroughHandle()
    {
        require(m_controller.addService(
            m_handle.service("counter", [] { return std::make_unique<Counter>(); })));
        require(m_controller.start());
        sleepUntilReady(m_controller);
    }

    void post(auto function) const { require(m_handle.post(std::move(function))); }
    void callAndDrop(auto function) const { std::ignore = m_handle.call(function); }
    void connect(QObject *receiver, auto slot)
    {
        m_handle.connect(&Counter::counted, receiver, slot);
    }

    void ask(QObject *receiver, auto then) const
    {
        m_handle.call(&Counter::next, receiver,
                      [then](const Result<int> &result) { then(result.value.value()); });
    }

private:
    Handle<Counter> m_handle;
    Controller m_controller;
};

class ByHand
{
public:
    ByHand()
    {
        m_counter.moveToThread(&m_thread);
        m_thread.start();
    }

    ~ByHand()
    {
        m_thread.quit();
        m_thread.wait();
    }

    Q_DISABLE_COPY_MOVE(ByHand)

    void post(auto function)
    {
        QMetaObject::invokeMethod(&m_counter,
                                  [this, function = std::move(function)] { function(m_counter); });
    }

    void callAndDrop(auto function) { post(function); }

    void connect(QObject *receiver, auto slot)
    {
        QObject::connect(&m_counter, &Counter::counted, receiver, slot);
    }

    void ask(QObject *receiver, auto then)
    {
        post([receiver, then](Counter &counter) {
            QMetaObject::invokeMethod(receiver, [then, value = counter.next()] { then(value); });
        });
    }

private:
    QThread m_thread;
    Counter m_counter;
};

void awaitWorker(auto &side)
{
    Latch reached(1);
    side.post([&](Counter &) { reached.countDown(); });
    reached.wait();
}

void awaitAll(int &count)
{
    while (count < InFlight)
        QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
    count = 0;
}

double nanosecondsEach(const std::function<void()> &batch)
{
    const auto all = [&] {
        for (int i = 0; i < Batches; ++i)
            batch();
    };
    return microseconds(all) * 1'000 / (Batches * InFlight);
}

// `measure` takes an array of either side.
template <std::size_t Workers = 1>
Comparison compareSides(auto measure)
{
    std::array<ThroughHandle, Workers> ours;
    std::array<ByHand, Workers> theirs;
    return compare(
        21, [&] { return measure(ours); }, [&] { return measure(theirs); });
}

constexpr auto askAll = [](auto &sides) {
    QObject receiver;
    int answers = 0;
    return nanosecondsEach([&] {
        for (std::size_t i = 0; i < InFlight; ++i)
            sides[i % sides.size()].ask(&receiver, [&answers](int) { ++answers; });
        awaitAll(answers);
    });
};

// `send` gives one piece of work to a side.
Comparison compareSending(auto send, int callers = 1)
{
    return compareSides([=](auto &sides) {
        const auto sendShare = [&] {
            for (int i = 0; i < InFlight / callers; ++i)
                send(sides[0]);
        };
        return nanosecondsEach([&] {
            {
                std::vector<std::jthread> others;
                for (int i = 1; i < callers; ++i)
                    others.emplace_back(sendShare);
                sendShare();
            }
            awaitWorker(sides[0]);
        });
    });
}

constexpr auto count = [](Counter &counter) { counter.next(); };

} // namespace

Comparison callsInFlightBesideQueuedCalls()
{
    return compareSides(askAll);
}

Comparison callsToFourWorkersBesideQueuedCalls()
{
    return compareSides<4>(askAll);
}

Comparison droppedFuturesBesideQueuedCalls()
{
    return compareSending([](auto &side) { side.callAndDrop(count); });
}

Comparison postsBesideQueuedCalls()
{
    return compareSending([](auto &side) { side.post(count); });
}

Comparison postsOfFourCallersBesideQueuedCalls()
{
    return compareSending([](auto &side) { side.post(count); }, 4);
}

Comparison largePostsBesideQueuedCalls()
{
    return compareSending([](auto &side) {
        side.post([payload = Payload()](Counter &counter) { counter.take(payload); });
    });
}

Comparison signalsBesideQueuedConnection()
{
    return compareSides([](auto &sides) {
        QObject receiver;
        int heard = 0;
        sides[0].connect(&receiver, [&heard](int) { ++heard; });
        return nanosecondsEach([&] {
            sides[0].post([](Counter &counter) { counter.emitAll(); });
            awaitAll(heard);
        });
    });
}

#include "backlogs.moc"
