#pragma once

#include <QtCore/QtGlobal>

namespace Steward::Platform {

// Linux's number for a thread, by which its stack can be taken. On other systems it is 0.
using ThreadId = quint64;

ThreadId thisThreadId();
ThreadId mainThreadId();

} // namespace Steward::Platform
