#pragma once

#include <Steward/detail/hook.h>

namespace Steward {

/// How to start, stop and probe a QObject that is not a Worker. Give it to adopt() or to
/// Handle::service().
///
/// Each hook is optional, and is called on the service's thread, as the Worker's function of the
/// same name would be. It is a member function of `T`, or a function that takes a `T &`. It may
/// leave out the Context or the deadline. It returns nothing, an Error, or a bool that is true for
/// success.
template <class T>
struct Hooks
{
    Detail::Hook<Error, T, Context> start{}; ///< As Worker::start().
    Detail::Hook<Error, T, QDeadlineTimer> stop{}; ///< As Worker::stop().
    Detail::Hook<CheckResult, T> status{}; ///< As Worker::status(). It may return a CheckResult.
};

/// \cond
namespace Detail {

template <class R, class T, class... Argument>
Hook<R, QObject, Argument...> untyped(Hook<R, T, Argument...> hook)
{
    if (!hook)
        return nullptr;
    return [hook = std::move(hook)](QObject &object, Argument... argument) {
        return hook(static_cast<T &>(object), argument...);
    };
}

template <class T>
Hooks<QObject> untyped(Hooks<T> hooks)
{
    return {untyped(std::move(hooks.start)), untyped(std::move(hooks.stop)),
            untyped(std::move(hooks.status))};
}

} // namespace Detail
/// \endcond

} // namespace Steward
