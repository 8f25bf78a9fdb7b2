#pragma once

#include <QCoreApplication>
#include <QDeadlineTimer>

#include <chrono>
#include <thread>

namespace Testing {

using namespace std::chrono_literals;

/// How long a test waits for something that must happen. Only a failing test waits this long.
inline constexpr std::chrono::milliseconds Patience = 20s;
/// A timeout or interval that no test reaches.
inline constexpr std::chrono::milliseconds Never = 1h;

/// Waits for \a condition with the calling thread frozen: it delivers no events.
template <class F>
bool blockUntil(F condition)
{
    const QDeadlineTimer deadline(Patience);
    while (!condition()) {
        if (deadline.hasExpired())
            return false;
        std::this_thread::sleep_for(1ms);
    }
    return true;
}

/// Waits for \a condition, delivering events.
template <class F>
bool eventually(F condition)
{
    return blockUntil([&] {
        QCoreApplication::processEvents();
        return condition();
    });
}

/// Delivers events for a while, to give something that must not happen the chance to.
inline void linger(std::chrono::milliseconds duration = 100ms)
{
    const QDeadlineTimer end(duration, Qt::PreciseTimer);
    eventually([&] { return end.hasExpired(); });
}

/// Measures from its construction, on the monotonic clock.
class Stopwatch
{
public:
    std::chrono::nanoseconds elapsed() const { return std::chrono::steady_clock::now() - m_start; }

    /// Whether \a deadline lies \a duration after some moment between construction and now.
    bool spans(QDeadlineTimer deadline, std::chrono::milliseconds duration) const
    {
        constexpr auto rounding = 5ms;
        const auto setAgo = duration - deadline.remainingTimeAsDuration();
        return setAgo >= -rounding && setAgo <= elapsed() + rounding;
    }

private:
    std::chrono::steady_clock::time_point m_start = std::chrono::steady_clock::now();
};

} // namespace Testing

// Like QTRY_VERIFY and QTRY_COMPARE, with more patience and a finer step.
#define WAIT_UNTIL(...)                                                                            \
    QVERIFY2(Testing::eventually([&] { return bool(__VA_ARGS__); }), #__VA_ARGS__)
#define BLOCK_UNTIL(...)                                                                           \
    QVERIFY2(Testing::blockUntil([&] { return bool(__VA_ARGS__); }), #__VA_ARGS__)
#define WAIT_COMPARE(actual, expected)                                                             \
    do {                                                                                           \
        if (!Testing::eventually([&] { return (actual) == (expected); }))                          \
            QCOMPARE(actual, expected);                                                            \
    } while (false)
