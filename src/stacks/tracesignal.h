#pragma once

#include "platform/threadid.h"

#include <QStringList>

// The one real-time signal with which a thread is asked for its calls. Any thread, several at once.

namespace Steward::Stacks::TraceSignal {

// Takes a free one, unless it has one. False if none is free.
bool take();

// Empty if the thread has ended or does not answer in time, or if the application has since taken
// the signal for itself.
QStringList stackOf(Platform::ThreadId thread);

} // namespace Steward::Stacks::TraceSignal
