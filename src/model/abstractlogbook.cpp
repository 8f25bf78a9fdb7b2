#include <Steward/abstractlogbook.h>

#include <QDebug>

namespace Steward {

AbstractLogbook::AbstractLogbook(QObject *parent) : QObject(parent) { }

AbstractLogbook::~AbstractLogbook() = default;

QDebug operator<<(QDebug debug, const LogbookEntry &entry)
{
    const QDebugStateSaver saver(debug);
    return debug.nospace() << "LogbookEntry(" << entry.kind << ", " << entry.time << ", "
                           << entry.service << ", " << entry.message << ", " << entry.count << ')';
}

} // namespace Steward
