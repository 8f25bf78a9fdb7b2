#pragma once

#include <Steward/servicekind.h>

namespace Steward {

inline Error outOfReach(QStringView what)
{
    return {Error::Kind::InvalidState,
            QStringView(u"%1 is gone, or belongs to another thread").arg(what)};
}

inline Service defectiveService(const QString &name, QStringView complaint)
{
    return {.name = name,
            .defect = {Error::Kind::InvalidConfiguration,
                       QStringView(u"service '%1': %2").arg(name, complaint)}};
}

} // namespace Steward
