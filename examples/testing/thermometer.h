#pragma once

// The code under test: a fridge's thermometer, which is read once a minute.

#include <Steward/Worker>

class Thermometer : public Steward::Worker
{
public:
    using ReadCelsius = std::function<std::optional<double>()>;

    explicit Thermometer(ReadCelsius read) : m_read(std::move(read)) { }

    Steward::Error start(Steward::Context context) override
    {
        context.every(std::chrono::minutes(1), [this] { return poll(); });
        return poll();
    }

    Steward::CheckResult status() override
    {
        return m_celsius > 8 ? Steward::CheckResult(Steward::Health::Degraded, "too warm")
                             : Steward::CheckResult();
    }

private:
    Steward::Error poll()
    {
        m_celsius = m_read();
        return m_celsius ? Steward::Error() : Steward::Error("the sensor does not answer");
    }

    ReadCelsius m_read;
    std::optional<double> m_celsius;
};
