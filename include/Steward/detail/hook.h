#pragma once

// What the fields of Hooks are made of. Nothing here is for users.
/// \cond

#include <Steward/checkresult.h>
#include <Steward/context.h>

namespace Steward::Detail {

// A std::function<R(T &, Argument...)> that also takes a function without that argument, and one
// that returns nothing or a bool.
template <class R, class T, class... Argument>
class Hook : public std::function<R(T &, Argument...)>
{
    using Function = std::function<R(T &, Argument...)>;

public:
    Hook() = default;
    Hook(std::nullptr_t) { }
    // These pick one of several overloads, as of QTimer::start().
    Hook(void (T::*member)()) : Function(adapt(member)) { }
    Hook(bool (T::*member)()) : Function(adapt(member)) { }
    Hook(R (T::*member)()) : Function(adapt(member)) { }

    template <class F>
    requires(!std::is_same_v<F, Hook>) //
        Hook(F function)
        : Function(adapt(std::move(function)))
    {
    }

private:
    template <class F>
    static Function adapt(F function)
    {
        if constexpr (requires { std::declval<F &>().target_type(); } || std::is_pointer_v<F>) {
            if (!function)
                return nullptr;
        }
        if constexpr (std::is_invocable_v<F &, T &, Argument...>) {
            return [function = std::move(function)](T &object, Argument... argument) mutable {
                return resultOf(function, object, argument...);
            };
        } else if constexpr (std::is_invocable_v<F &, T &>) {
            return [function = std::move(function)](T &object, Argument...) mutable {
                return resultOf(function, object);
            };
        } else {
            static_assert(!sizeof(F),
                          "Steward::Hooks<T> wants a member function of T, or a function "
                          "that takes a T &, and at most the Context or the deadline");
            return nullptr;
        }
    }

    template <class F, class... Arguments>
    static R resultOf(F &function, Arguments &...arguments)
    {
        using Returned = std::remove_cvref_t<std::invoke_result_t<F &, Arguments &...>>;
        if constexpr (std::is_void_v<Returned>) {
            std::invoke(function, arguments...);
            return {};
        } else if constexpr (std::is_same_v<Returned, bool>) {
            return std::invoke(function, arguments...)
                       ? Error()
                       : Error(QStringLiteral("its hook returned false"));
        } else {
            static_assert(std::is_convertible_v<Returned, R>,
                          "Steward::Hooks<T> wants a function that returns nothing, a bool or an "
                          "Error; give a future or a Task to startedWhen() or stoppedWhen()");
            return std::invoke(function, arguments...);
        }
    }
};

} // namespace Steward::Detail

/// \endcond
