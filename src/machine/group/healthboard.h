#pragma once

#include "machine/effect.h"
#include "machine/healthviews.h"
#include "machine/spec.h"

#include <Steward/healthreport.h>

#include <array>

namespace Steward::Private {

// A controller's three reports, kept current entry by entry so that reading one costs nothing.
class HealthBoard
{
public:
    void addService(const QString &name);
    void addCheck(const CheckSpec &check);

    // Each returns whether a report changed.
    bool setService(ServiceId id, const HealthViews &views, const ServiceSpec &spec);
    bool setCheck(CheckId id, const HealthViews &views);

    HealthReport report(ProbeKind kind) const;
    QList<HealthEntry> checks() const;
    const HealthEntry &check(CheckId id) const;
    Health worstStatus() const;

private:
    struct Sheet
    {
        QList<HealthEntry> entries;
        qsizetype degraded = 0;
        qsizetype unhealthy = 0;

        bool set(qsizetype row, const CheckResult &result, Health worstShown,
                 const HealthViews &views);
    };

    std::array<Sheet, 3> m_sheets; // by ProbeKind
    qsizetype m_serviceCount = 0;
    std::vector<std::array<std::optional<qsizetype>, 3>> m_checkRows; // counted from the services
};

} // namespace Steward::Private
