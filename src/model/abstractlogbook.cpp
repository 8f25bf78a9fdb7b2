#include <Steward/abstractlogbook.h>

#include <QDebug>

namespace Steward {

AbstractLogbook::AbstractLogbook(QObject *parent) : QObject(parent) { }

AbstractLogbook::~AbstractLogbook() = default;

QDebug operator<<(QDebug debug, const LogbookEntry &entry)
{
    const QDebugStateSaver saver(debug);
    debug.nospace() << "LogbookEntry(" << entry.kind << ", " << entry.time << ", " << entry.service
                    << ", ";
    using Kind = LogbookEntry::Kind;
    const bool hasState = entry.kind == Kind::ServiceChanged || entry.kind == Kind::ServiceFailed;
    if (hasState)
        debug << entry.state << ", ";
    if (hasState || entry.kind == Kind::CheckChanged || entry.kind == Kind::Stopped)
        debug << entry.health << ", ";
    return debug << entry.message << ", " << entry.count << ')';
}

} // namespace Steward
