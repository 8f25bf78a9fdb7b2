#pragma once

// What the components that diagnose a controller need of its engine. Safe on any thread.

#include "api/groupref.h"
#include "platform/threadid.h"

#include <QtCore/QStringList>

namespace Steward::Detail {

// Gives that thread's frames, innermost first, or none if it cannot. It may take seconds, and may
// be called on several threads at once.
using StackTracer = std::function<QStringList(Platform::ThreadId)>;

// From now on it is called once for each hang, in the group and in the Supervisors inside it.
STEWARD_CORE_EXPORT void setStackTracer(const GroupRef &group, StackTracer tracer);

struct ThreadReport
{
    QString service; // "parent/child", or empty for the main thread
    QString activity; // empty if it is in none of Steward's callbacks
    std::function<QStringList()> stack; // null with no tracer; slow, and needs no group
};

// The main thread, and then the thread of each service that has a run, at any depth. It waits for
// none of them.
STEWARD_CORE_EXPORT QList<ThreadReport> inspectThreads(const GroupRef &group);

// Gives the feeds a News::Request, and logs it.
STEWARD_CORE_EXPORT void noteRequest(const GroupRef &group, const QString &service,
                                     const QString &message);

} // namespace Steward::Detail
