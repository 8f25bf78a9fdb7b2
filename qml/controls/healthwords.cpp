#include "controls/healthwords.h"

#include "health/condition.h"
#include "health/healthmessage.h"
#include "values/text.h"

namespace Steward::Qml {

bool HealthWords::isInactive(int state, int health, bool isReady)
{
    return Private::isInactive(Private::conditionOf(ServiceState(state), Health(health), isReady));
}

QString HealthWords::withoutHealthWord(const QString &message)
{
    return Private::withoutHealthWord(message);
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
