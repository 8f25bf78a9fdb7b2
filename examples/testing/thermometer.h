#pragma once

// The code under test: a fridge's thermometer, which is read once a minute.

#include <Steward/Service>

#include <atomic>

using ReadCelsius = std::function<std::optional<double>()>;

inline Steward::Service thermometerService(const ReadCelsius &read)
{
    using namespace Steward;
    const auto latest = std::make_shared<std::atomic<double>>(0);
    return {
        .name = "thermometer",
        .start = [](const Context &context) { return context.waitFor("bus"); },
        .run =
            [read, latest](const Context &context) {
                do {
                    const std::optional<double> celsius = read();
                    if (!celsius)
                        return Error("the sensor does not answer");
                    *latest = *celsius;
                    context.refreshHealth();
                } while (context.sleep(std::chrono::minutes(1)));
                return Error();
            },
        .status =
            [latest] {
                return *latest > 8 ? CheckResult(Health::Degraded, "too warm") : CheckResult();
            },
        .restartPolicy = {.maxRestarts = RestartPolicy::Unlimited},
    };
}
