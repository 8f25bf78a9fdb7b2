#include "healthwords.h"

#include <Steward/detail/text.h>

namespace Steward::Qml {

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
