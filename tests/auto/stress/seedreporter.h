#pragma once

#include "crashhook.h"

#include <array>
#include <atomic>
#include <charconv>
#include <condition_variable>
#include <string_view>
#include <thread>

namespace Testing {

/// While it exists, a crash prints the seed, and a seed that takes too long is a crash.
class SeedReporter
{
public:
    void begin(quint64 seed) { s_seed = seed; }

private:
    static constexpr std::chrono::seconds Longest{60};

    static void print()
    {
        constexpr std::string_view Lead = "The process ends in the lifecycle of seed ";
        std::array<char, Lead.size() + 24> line{};
        char *end = line.data() + Lead.copy(line.data(), Lead.size());
        end = std::to_chars(end, &line.back(), s_seed.load()).ptr;
        *end++ = '\n';
        CrashHook::say({line.data(), end});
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
    CrashHook m_hook{print};
    std::jthread m_watchdog{watch};
};

} // namespace Testing
