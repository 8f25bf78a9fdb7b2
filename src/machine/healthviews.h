#pragma once

#include <Steward/checkresult.h>

namespace Steward::Private {

// What one service or check says in each of the three reports.
struct HealthViews
{
    CheckResult status;
    CheckResult liveness;
    CheckResult readiness;
    bool pending = false; // a check that has not answered yet
    QString blockedBy{};

    static HealthViews all(const CheckResult &result) { return {result, result, result}; }
    // Readiness fails closed; the others give the benefit of the doubt.
    static HealthViews notYet(const QString &why) { return {{}, {}, {Health::Unhealthy, why}}; }
};

} // namespace Steward::Private
