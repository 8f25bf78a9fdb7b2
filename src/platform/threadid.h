#pragma once

#include <QtCore/QtGlobal>

namespace Steward::Platform {

// The system's number for a thread, as a debugger shows it. It is 0 where there is none.
using ThreadId = quint64;

ThreadId thisThreadId();
ThreadId mainThreadId();

} // namespace Steward::Platform
