#pragma once

#include <QtGlobal>

#include <unistd.h>

#include <array>
#include <atomic>
#include <charconv>
#include <condition_variable>
#include <csignal>
#include <string_view>
#include <thread>

extern "C" [[gnu::weak]] void __sanitizer_set_death_callback(void (*callback)());

namespace Testing {

/// While it exists, a crash prints the seed, and a seed that takes too long is a crash.
class SeedReporter
{
public:
    SeedReporter()
    {
        struct sigaction action = {};
        action.sa_handler = crashed;
        for (const int number : FatalSignals)
            sigaction(number, &action, &s_oldActions.at(number));
        if (__sanitizer_set_death_callback)
            __sanitizer_set_death_callback(print);
    }

    ~SeedReporter()
    {
        for (const int number : FatalSignals)
            sigaction(number, &s_oldActions.at(number), nullptr);
        if (__sanitizer_set_death_callback)
            __sanitizer_set_death_callback(nullptr);
    }

    void begin(quint64 seed) { s_seed = seed; }

private:
    static constexpr std::array FatalSignals{SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT};
    static constexpr std::chrono::seconds Longest{60};

    static void print()
    {
        constexpr std::string_view Lead = "The process ends in the lifecycle of seed ";
        std::array<char, Lead.size() + 24> line{};
        char *end = line.data() + Lead.copy(line.data(), Lead.size());
        end = std::to_chars(end, &line.back(), s_seed.load()).ptr;
        *end++ = '\n';
        [[maybe_unused]] const auto written = write(STDERR_FILENO, line.data(), end - line.data());
    }

    static void crashed(int number)
    {
        print();
        sigaction(number, &s_oldActions[number], nullptr);
        std::raise(number);
    }

    static void watch(const std::stop_token &token)
    {
        std::mutex mutex;
        std::unique_lock lock(mutex);
        std::condition_variable_any wait;
        while (!token.stop_requested()) {
            const quint64 seed = s_seed;
            const auto isOver = [&] { return token.stop_requested(); };
            if (!wait.wait_for(lock, token, Longest, isOver) && seed == s_seed)
                qFatal("The lifecycle hangs");
        }
    }

    static inline std::atomic<quint64> s_seed = 0;
    static inline std::array<struct sigaction, NSIG> s_oldActions{};
    std::jthread m_watchdog{watch};
};

} // namespace Testing
