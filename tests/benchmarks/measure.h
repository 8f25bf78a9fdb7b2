#pragma once

#include <Steward/Steward>

#include <QThread>

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <vector>

// Two medians in the same unit. Most rows are judged by their ratio.
struct Comparison
{
    double ours = 0;
    double theirs = 0;
};

using Measurement = std::function<double()>;

// The first value is left out, because that round only warms up.
inline double median(std::vector<double> values)
{
    std::sort(values.begin() + 1, values.end());
    return values[1 + (values.size() - 1) / 2];
}

// Alternates the two, so that both meet the same noise.
inline Comparison compare(int rounds, const Measurement &ours, const Measurement &theirs)
{
    std::vector<double> our, their;
    for (int round = 0; round <= rounds; ++round) {
        our.push_back(ours());
        their.push_back(theirs());
    }
    return {median(our), median(their)};
}

inline Comparison tenTimesAsMany(int rounds, double (*measure)(int), int count)
{
    return compare(
        rounds, [=] { return measure(10 * count); }, [=] { return measure(count); });
}

// The median of three rounds, after one to warm up. The peers measure themselves in the same way.
inline Measurement warm(const Measurement &measure)
{
    return [measure] { return median({measure(), measure(), measure(), measure()}); };
}

inline double microseconds(const std::function<void()> &work)
{
    const auto start = std::chrono::steady_clock::now();
    work();
    const auto elapsed = std::chrono::steady_clock::now() - start;
    return std::chrono::duration<double, std::micro>(elapsed).count();
}

// A benchmark of work that was refused would measure nothing.
inline void require(const Steward::Error &result)
{
    if (result)
        qFatal("%s", qPrintable(result.message()));
}

inline void sleepUntilReady(const Steward::Controller &controller)
{
    while (!controller.isReady()) {
        if (controller.state() != Steward::Controller::State::Running)
            qFatal("A service could not start. Is the limit on open files or threads too low?");
        QThread::msleep(1);
    }
}

class Latch
{
public:
    explicit Latch(int count) : m_count(count) { }

    void countDown()
    {
        const std::lock_guard lock(m_mutex);
        if (--m_count == 0)
            m_reached.notify_all();
    }

    void wait()
    {
        std::unique_lock lock(m_mutex);
        m_reached.wait(lock, [this] { return m_count <= 0; });
    }

private:
    std::mutex m_mutex;
    std::condition_variable m_reached;
    int m_count;
};

// Its `start` fails that often, with no backoff, and then counts the latch down.
inline Steward::Service crashLoop(int restarts, Latch &recovered)
{
    const auto start = [restarts, &recovered, runs = 0](const Steward::Context &) mutable {
        if (++runs <= restarts)
            return Steward::Error(QStringLiteral("failed"));
        recovered.countDown();
        return Steward::Error();
    };
    return {
        .name = "child",
        .start = start,
        .restartPolicy = {.maxRestarts = restarts, .initialBackoff = Steward::Duration::zero()}};
}

class SharedThreads
{
public:
    SharedThreads()
    {
        for (QThread &thread : m_threads)
            thread.start();
    }

    ~SharedThreads()
    {
        for (QThread &thread : m_threads) {
            thread.quit();
            thread.wait();
        }
    }

    QThread *forChild(int number) { return &m_threads[number % m_threads.size()]; }

private:
    std::array<QThread, 2> m_threads;
};

// In peers.cpp. The first two give microseconds.
double underOtp(const QString &work, int count);
double childrenUnderSuture(int count);
Comparison longestStallOfDashboard(const QString &load);
Comparison throwWithStacksBesideWithout();
Comparison isolatedBesideRemoteObjects(const QString &work);

// In threads.cpp. Each thread starts, runs one queued call, quits and is joined.
void runBareThreads(int count);
Comparison startAndStopBesideThreads();
// In restarts.cpp.
Comparison restartBesideNewThreads();
Comparison restartBesideOtp();
// In logbook.cpp.
Comparison restartWithLogbookBesideNone();
// In children.cpp.
Comparison childrenBesideOtp();
Comparison childrenBesideSuture();
Comparison timeOfTenTimesAsMany();
Comparison memoryOfTenTimesAsMany();
Comparison memoryOfEachChild();
Comparison attachAndDetachTenTimesAsMany();
// In calls.cpp.
Comparison callBesideQueuedCall();
Comparison callsInFlightBesideQueuedCalls();
Comparison droppedFuturesBesideQueuedCalls();
Comparison postsBesideQueuedCalls();
Comparison signalsBesideQueuedConnection();
Comparison largePostsBesideQueuedCalls();
Comparison postsOfFourCallersBesideQueuedCalls();
Comparison callsToFourWorkersBesideQueuedCalls();
// In summary.cpp.
Comparison summaryOfTenTimesAsMany();
// In idle.cpp.
Comparison readinessOfAHundredTimesAsMany();
Comparison wakeUpsWhileIdle();
Comparison wakeUpsWhileWaiting();
// In waiting.cpp.
Comparison chainOfTenTimesAsMany();
Comparison callAmongWaitersBesideNone();
// In dependencies.cpp.
Comparison restartAChainOfTenTimesAsMany();
Comparison restartAFanOfTenTimesAsMany();
// In watching.cpp.
Comparison watchAMillionChangesBesideAHundred();
// In tasks.cpp.
Comparison tenTimesAsManyTimers();
Comparison tenTimesAsManyTasks();
// In checks.cpp.
Comparison roundOfTenTimesAsManyChecks();
// In stopping.cpp.
Comparison stopTenTimesAsManyHelpers();
Comparison stopTenTimesAsManyWorkers();
Comparison memoryOfDroppedFutures();
