#pragma once

#include <Steward/Steward>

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

// Alternates the two, so that both meet the same noise, after one round to warm up.
inline Comparison compare(int rounds, const Measurement &ours, const Measurement &theirs)
{
    std::vector<double> our, their;
    for (int round = 0; round <= rounds; ++round) {
        our.push_back(ours());
        their.push_back(theirs());
    }
    const auto median = [](std::vector<double> &values) {
        std::sort(values.begin() + 1, values.end());
        return values[1 + (values.size() - 1) / 2];
    };
    return {median(our), median(their)};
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

// In threads.cpp.
Comparison startAndStopBesideThreads();
// In children.cpp.
Comparison attachAndDetachTenTimesAsMany();
