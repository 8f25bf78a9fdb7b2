#pragma once

#include <Steward/Worker>

// A Worker with a property, for a ServiceWatcher.
class Thermometer : public Steward::Worker
{
    Q_OBJECT
    Q_PROPERTY(double temperature MEMBER m_temperature NOTIFY temperatureChanged)

public:
    Steward::Error start(Steward::Context) override { return {}; }

Q_SIGNALS:
    void temperatureChanged();

private:
    double m_temperature = 21.5;
};
