#pragma once

#include <Steward/hooks.h>
#include <Steward/service.h>

namespace Steward {

/// \cond
namespace Detail {
STEWARD_CORE_EXPORT Service adoptedService(const QString &name, QObject *object,
                                           Hooks<QObject> hooks);
}
/// \endcond

/// Makes a service of an \a object that the program already has. It is the same in every run, stays
/// the program's, and keeps its connections. A run fails if it has been destroyed.
///
/// \code
/// controller.addService(adopt("store", &store, {.start = &Store::open, .stop = &Store::close}));
/// \endcode
///
/// Adding the service takes the place of `moveToThread()`, so do that on the object's thread. Calls
/// that are queued to the object then wait for its first `start`, and those that wait at the end
/// are delivered before `stop`. It comes back when the group has stopped, or the child is detached.
/// An object with a parent is refused, unless `Service::thread` is the thread that it already has.
///
/// If the object is a QThread, it is not moved, and a run is one `start()` of it, after the `start`
/// hook. That hook may start it too, as with a priority. To stop it, Steward calls the `stop` hook,
/// `requestInterruption()` and `quit()`, and waits. A thread that ends unasked fails the run.
template <class T>
Service adopt(const QString &name, T *object, Hooks<T> hooks = {})
{
    static_assert(std::is_base_of_v<QObject, T>, "Steward::adopt() wants a pointer to a QObject");
    return Detail::adoptedService(name, object, Detail::untyped(std::move(hooks)));
}

} // namespace Steward
