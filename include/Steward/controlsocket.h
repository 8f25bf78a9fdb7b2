#pragma once

#include <Steward/error.h>

#include <memory>

#if defined(STEWARD_STATIC)
#define STEWARD_CONTROL_EXPORT
#elif defined(StewardControl_EXPORTS)
#define STEWARD_CONTROL_EXPORT Q_DECL_EXPORT
#else
#define STEWARD_CONTROL_EXPORT Q_DECL_IMPORT
#endif

namespace Steward {

class Controller;
class ControlSocketPrivate;

/// Lets the program `stewardctl` inspect a controller, and restart, start and stop its services.
/// Link `Steward::Control`. docs/control.md describes the commands.
///
/// \code
/// const Steward::ControlSocket control(controller, runtimeFolder + "/control");
/// return Steward::exec(controller);
/// \endcode
///
/// It answers from a thread of its own, so also while the GUI is frozen. Only the user that runs
/// the application, and root, can connect.
class STEWARD_CONTROL_EXPORT ControlSocket
{
public:
    /// Listens at \a path, in a folder that exists, by the time that it returns. A socket that a
    /// dead process left there is replaced; a live one, or any other file, is left alone. On
    /// Windows, \a path is the name of a pipe. A failure is logged, and sets error().
    ///
    /// Construct it on any thread, after the application object, and before or after the controller
    /// starts. The three may be destroyed in any order. It stops listening when the application
    /// object is destroyed, or the process calls `exit()`.
    ControlSocket(Controller &controller, const QString &path);
    /// Disconnects the clients and removes the socket. If a stack is being read, it waits for that,
    /// for 5 s at most. Call it on any thread.
    ~ControlSocket();
    Q_DISABLE_COPY_MOVE(ControlSocket)

    /// Why it could not begin to listen, or success. Safe on any thread. The errors are:
    /// - InvalidConfiguration if the path is empty, is too long, has no folder, or names a file
    ///   that is not a socket.
    /// - InvalidState if there is no QCoreApplication.
    /// - Unavailable if something else listens there, or the system refuses.
    Error error() const;

private:
    const std::unique_ptr<ControlSocketPrivate> d;
};

} // namespace Steward
