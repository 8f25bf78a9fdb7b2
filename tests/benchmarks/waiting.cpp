// Services that wait for others, with Context::waitFor().

#include "measure.h"

#include <thread>

using namespace Steward;
using namespace std::chrono_literals;

namespace {

// Services that are all inside waitFor(), because the first service of the controller is held in
// its start.
class Waiters
{
public:
    enum class Shape { Chain, AllOnTheFirst };

    Waiters(int count, Shape shape) : m_waiting(count), m_started(count)
    {
        const auto hold = [this](const Context &) {
            m_released.wait();
            return Error();
        };
        require(m_controller.addService({.name = "0", .start = hold}));
        for (int i = 1; i <= count; ++i) {
            const QString awaited = QString::number(shape == Shape::Chain ? i - 1 : 0);
            const auto start = [this, awaited](const Context &context) {
                m_waiting.countDown();
                require(context.waitFor(awaited));
                m_started.countDown();
                return Error();
            };
            require(m_controller.addService({.name = QString::number(i), .start = start}));
        }
    }

    Controller &controller() { return m_controller; }

    void start()
    {
        require(m_controller.start());
        m_waiting.wait();
        std::this_thread::sleep_for(50ms); // for the threads to fall asleep
    }

    // Returns when every service has started.
    void release()
    {
        m_released.countDown();
        m_started.wait();
    }

private:
    Latch m_waiting;
    Latch m_released{1};
    Latch m_started;
    Controller m_controller{{.shutdownTimeout = 10min}};
};

double millisecondsForChain(int length)
{
    Waiters chain(length, Waiters::Shape::Chain);
    chain.start();
    return microseconds([&] { chain.release(); }) / 1'000;
}

struct Echo : Worker
{
    Error start(Context) override { return {}; }
};

class CallsAmongWaiters
{
public:
    explicit CallsAmongWaiters(int count) : m_waiters(count, Waiters::Shape::AllOnTheFirst)
    {
        require(m_waiters.controller().addService(
            m_handle.service("echo", [] { return std::make_unique<Echo>(); })));
        m_waiters.start();
    }
    ~CallsAmongWaiters() { m_waiters.release(); }

    // The round has a fixed length, so that it also ends soon if calls are very slow.
    double microsecondsForEach() const
    {
        int calls = 0;
        const auto work = [&] {
            for (const QDeadlineTimer end(30ms); !end.hasExpired(); ++calls)
                require(m_handle.call([](Echo &) { return 1; }).result().error);
        };
        const double elapsed = microseconds(work);
        return elapsed / calls;
    }

private:
    Handle<Echo> m_handle;
    Waiters m_waiters;
};

} // namespace

Comparison chainOfTenTimesAsMany()
{
    return tenTimesAsMany(5, millisecondsForChain, 100);
}

Comparison callAmongWaitersBesideNone()
{
    const CallsAmongWaiters many(1'000);
    const CallsAmongWaiters none(0);
    return compare(
        21, [&] { return many.microsecondsForEach(); }, [&] { return none.microsecondsForEach(); });
}
