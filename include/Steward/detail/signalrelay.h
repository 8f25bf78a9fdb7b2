#pragma once

// What Handle::connect() is made of. Nothing here is for users.
/// \cond

#include <Steward/detail/work.h>

#include <QtCore/QObject>

#include <atomic>
#include <functional>
#include <memory>
#include <tuple>

namespace Steward::Detail {

// Those who listen to the Workers of one Handle.
class SignalRelay;

// Connects a Worker's signal to the channel.
using Tap = std::function<QMetaObject::Connection(QObject &worker, std::shared_ptr<Channel>)>;

STEWARD_CORE_EXPORT QMetaObject::Connection listen(SignalRelay &signalRelay, CallRoute &route,
                                                   const QObject *receiver,
                                                   std::shared_ptr<void> slot, Tap tap);

// What a slot captures, if one thread connects it, another calls it and either destroys it. Qt
// orders those three, but ThreadSanitizer cannot see how, so this orders them once more.
template <class T>
class Captured
{
public:
    explicit Captured(T value) : m_value(std::move(value)) { ++m_uses; }
    Captured(const Captured &other) : Captured(other.copy()) { }
    Captured &operator=(const Captured &) = delete;
    ~Captured() { std::ignore = m_uses.load(); }

    T copy() const
    {
        std::ignore = m_uses.load();
        T value = m_value;
        ++m_uses;
        return value;
    }

private:
    const T m_value;
    mutable std::atomic<unsigned> m_uses = 0;
};

template <class Signal>
struct SignalTraits
{
    using Sender = void;
};

template <class Class, class... Parameters>
struct SignalTraits<void (Class::*)(Parameters...)>
{
    using Sender = Class;
    using Arguments = std::tuple<std::decay_t<Parameters>...>;
};

template <class Class, class... Parameters>
struct SignalTraits<void (Class::*)(Parameters...) const>
    : SignalTraits<void (Class::*)(Parameters...)>
{
};

// The longest start of a signal's arguments that the slot accepts, as a tuple, or void.
template <class Slot, class Arguments, std::size_t... Index>
auto acceptedArguments(std::index_sequence<Index...>)
{
    if constexpr (std::is_invocable_v<Slot &, const std::tuple_element_t<Index, Arguments> &...>)
        return std::type_identity<std::tuple<std::tuple_element_t<Index, Arguments>...>>();
    else if constexpr (sizeof...(Index) > 0)
        return acceptedArguments<Slot, Arguments>(std::make_index_sequence<sizeof...(Index) - 1>());
    else
        return std::type_identity<void>();
}

// Calls a slot of a W, so that acceptedArguments() can try it.
template <class W, class Slot>
struct SlotOf
{
    template <class... Arguments>
    requires std::is_invocable_v<Slot &, W &, const Arguments &...>
    void operator()(const Arguments &...) const { }
};

// The arguments wait here and not in an event of Qt's, so their types need no registration.
template <class Slot, class... Arguments>
class SignalDelivery final : public Delivery
{
public:
    explicit SignalDelivery(const Arguments &...arguments) : m_arguments(arguments...) { }
    void deliver(void *slot) override { std::apply(*static_cast<Slot *>(slot), m_arguments); }

private:
    const std::tuple<Arguments...> m_arguments;
};

struct DirectTap
{
    template <class W, class Slot, class Signal, class... Arguments>
    static Tap of(Signal signal, std::type_identity<std::tuple<Arguments...>>)
    {
        return [signal](QObject &worker, std::shared_ptr<Channel> channel) {
            const auto pass = [captured =
                                   Captured(std::move(channel))](const Arguments &...arguments) {
                send(captured.copy(),
                     std::make_shared<SignalDelivery<Slot, Arguments...>>(arguments...));
            };
            return QObject::connect(static_cast<W *>(&worker), signal, &worker, pass,
                                    Qt::DirectConnection);
        };
    }
};

template <class Slot, class... Arguments>
constexpr void refuseCoroutine(std::type_identity<std::tuple<Arguments...>>)
{
    static_assert(
        !IsTask<std::invoke_result_t<Slot &, const Arguments &...>>,
        "Steward::Handle<W>::connect() wants no coroutine; let the slot spawn() the Task");
}

template <class Post, class... Arguments>
auto posterOf(Post post, std::type_identity<std::tuple<Arguments...>>)
{
    return [captured = Captured(std::make_shared<const Post>(std::move(post)))](
               const Arguments &...arguments) { (*captured.copy())(arguments...); };
}

// Calls `post` with as many of each emission's arguments as a `Slot` of W takes.
template <class W, class Slot, class Sender, class Signal, class Post>
QMetaObject::Connection forwardSignal(Sender *sender, Signal signal, Post post)
{
    using Traits = SignalTraits<Signal>;
    if constexpr (!std::is_base_of_v<typename Traits::Sender, Sender>) {
        static_assert(!sizeof(Signal),
                      "Steward::Handle<W>::connectFrom() wants a signal of the sender");
    } else {
        using Arguments = typename Traits::Arguments;
        constexpr auto accepted = decltype(acceptedArguments<SlotOf<W, Slot>, Arguments>(
            std::make_index_sequence<std::tuple_size_v<Arguments>>()))();
        if constexpr (std::is_void_v<typename decltype(accepted)::type>) {
            static_assert(!sizeof(Slot), "Steward::Handle<W>::connectFrom() wants a slot of W "
                                         "that takes the signal's arguments, or the first of them");
        } else {
            return QObject::connect(sender, signal, sender, posterOf(std::move(post), accepted),
                                    Qt::DirectConnection);
        }
    }
}

} // namespace Steward::Detail

/// \endcond
