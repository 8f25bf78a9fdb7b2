#pragma once

#include "machine/group/healthboard.h"
#include "machine/probe.h"

namespace Steward::Private {

// The life of one HealthCheck.
class CheckMachine
{
public:
    CheckMachine(Group &group, CheckId id, const CheckSpec &spec);

    void begin();
    void tick();
    void refresh();
    void answered(const CheckResult &result);
    void drain();
    void finish();

    const Probe &probe() const { return m_probe; }
    HealthViews health() const;

private:
    void apply(Probe::Step step);

    Group &m_group;
    CheckId m_id;
    CheckSpec m_spec;
    Probe m_probe;
    bool m_finished = false;
};

} // namespace Steward::Private
