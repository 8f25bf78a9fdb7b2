#include <Steward/checkresult.h>
#include <Steward/healthreport.h>

#include <QJsonArray>

using namespace Qt::StringLiterals;

namespace Steward {

namespace {

QLatin1StringView jsonStatus(Health health)
{
    switch (health) {
    case Health::Ok:
        return "OK"_L1;
    case Health::Degraded:
        return "DEGRADED"_L1;
    case Health::Unhealthy:
        break;
    }
    return "ERROR"_L1;
}

} // namespace

CheckResult::CheckResult(const Error &error)
    : health(error ? Health::Unhealthy : Health::Ok),
      message(error.message())
{
}

CheckResult::CheckResult(Health health, const QString &message) : health(health), message(message)
{
}

QJsonObject HealthReport::toJson() const
{
    QJsonArray services;
    for (const HealthEntry &entry : entries) {
        QJsonObject service{{u"name"_s, entry.name}, {u"status"_s, jsonStatus(entry.health)}};
        if (!entry.message.isEmpty())
            service.insert("error"_L1, entry.message);
        services.append(service);
    }
    return {{u"overall_healthy"_s, healthy}, {u"services"_s, services}};
}

} // namespace Steward
