#pragma once

#include <Steward/error.h>

#if defined(STEWARD_STATIC)
#define STEWARD_STACKS_EXPORT
#elif defined(StewardStacks_EXPORTS)
#define STEWARD_STACKS_EXPORT Q_DECL_EXPORT
#else
#define STEWARD_STACKS_EXPORT Q_DECL_IMPORT
#endif

namespace Steward {

class Controller;

/// Has \a controller find out where a thread stands when it is judged hung, once for each hang.
/// The stack goes to the log, and as News::Hang to each NewsFeed and Logbook. This covers the
/// Supervisors inside the controller too. Link `Steward::Stacks`.
///
/// It takes the highest free real-time signal, for the rest of the process's life, and is refused
/// as Unavailable if there is none. All controllers share that signal. It is sent only to a thread
/// that is judged hung, or whose stack an operator asks for, and can make a call such as `poll()`
/// or `sleep()` return early there. A thread that blocks it gives no stack.
///
/// Safe on any thread, before or after `start()`. A second call changes nothing.
STEWARD_STACKS_EXPORT Error traceHangs(Controller &controller);

} // namespace Steward
