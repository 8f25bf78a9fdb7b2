#pragma once

namespace Steward::Platform {

// On the main thread, for as long as the application object exists. Where the system kills the
// process at log-off without letting its event loop return, `ending` is called before that, and
// after the slots of aboutToQuit.
void callAtEndOfSession(void (*ending)());

} // namespace Steward::Platform
