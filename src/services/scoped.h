#pragma once

#include <Steward/servicekind.h>

namespace Steward {

// The first child of the run's scope that is a T. Keeping a run's state there, not in the
// callbacks, lets one Service be copied and added any number of times.
template <class T>
T *findInScope(const Context &context)
{
    if (const QObject *scope = context.scope()) {
        for (QObject *child : scope->children()) {
            if (auto *found = dynamic_cast<T *>(child))
                return found;
        }
    }
    return nullptr;
}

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
