#include "controls/healthwords.h"

#include "health/condition.h"
#include "values/text.h"

namespace Steward::Qml {

bool HealthWords::isInactive(int state, int health)
{
    return Private::isInactive(Private::conditionOf(ServiceState(state), Health(health)));
}

QString HealthWords::shortened(const QString &text)
{
    return Detail::shortened(text);
}

QString HealthWords::join(QStringList parts)
{
    parts.removeAll(QString());
    return shortened(parts.join(u" · "));
}

} // namespace Steward::Qml
