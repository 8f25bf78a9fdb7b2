#pragma once

#include <Steward/detail/call.h>

namespace Steward {

/// How many calls may wait for one Worker. Further ones are Unavailable at once.
inline constexpr int MaxWaitingCalls = 16'384;

/// Calls and hears the current Worker of a service, from any thread. Unlike a pointer, it stays
/// valid when a restart replaces the Worker. `W` is a subclass of Worker or, with Hooks, of any
/// QObject.
///
/// A Handle is cheap to copy, safe on any thread, and may outlive the controller. A handle and its
/// copies serve one service at a time.
template <class W>
class Handle
{
public:
    /// Like workerService(), and also connects this handle to the Worker of each run.
    Service service(const QString &name, std::function<std::unique_ptr<W>()> factory) const
    {
        static_assert(std::is_base_of_v<Worker, W>,
                      "Steward::Handle<W> wants W to be a subclass of Steward::Worker; for any "
                      "other QObject, give service() its Hooks");
        return Detail::callableService(m_reach, name, std::move(factory));
    }

    /// The same for a QObject that is not a Worker, which \a hooks start, stop and probe. All that
    /// is said of a Worker holds for it.
    Service service(const QString &name, std::function<std::unique_ptr<W>()> factory,
                    Hooks<W> hooks) const
    {
        static_assert(std::is_base_of_v<QObject, W> && !std::is_base_of_v<Worker, W>,
                      "Steward::Hooks<W> wants W to be a QObject that is no Worker; a Worker "
                      "overrides start(), stop() and status()");
        return Detail::adoptingService(m_reach, name, std::move(factory),
                                       {Detail::untyped(std::move(hooks.start)),
                                        Detail::untyped(std::move(hooks.stop)),
                                        Detail::untyped(std::move(hooks.status))});
    }

    /// \cond
    template <class F>
    requires(!std::is_convertible_v<F, std::function<std::unique_ptr<W>()>>) //
        Service service(const QString &, F, const Hooks<W> & = {})
    const
    {
        static_assert(!sizeof(F), "Steward::Handle<W>::service() wants a factory that takes no "
                                  "arguments and returns a std::unique_ptr<W>");
        return {};
    }
    /// \endcond

    /// Calls \a function, which takes a `W &`, on the Worker's thread. Calls are executed in the
    /// order in which they were made, and each at most once.
    ///
    /// If the function returns a `T`, a `QFuture<T>` or a `Task<T>`, this returns a
    /// `QFuture<Result<T>>`. If `T` is Error, it returns a `QFuture<Result<void>>` that holds the
    /// function's error.
    ///
    /// While the service is starting, in backoff or restarting, the call waits for its next run.
    /// The future always finishes within \a timeout, and needs no event loop. The errors are:
    /// - Unavailable if the function was not called and never will be. That happens if no run is
    ///   coming, if too many calls are waiting, if the timeout passed during the wait, or if the
    ///   caller is a cancelled run and the call would have to wait. It is logged. No other case
    ///   gives Unavailable, so it is always safe to retry.
    /// - Timeout or Cancelled if the function began, and its result is unknown.
    /// - Exception if the function threw, which also fails the run.
    template <class F>
    auto call(F function, Duration timeout = Duration(5'000),
              Detail::SourceLocation place = Detail::SourceLocation::here()) const
    {
        if constexpr (acceptsFunction<F>()) {
            Detail::FutureReply<typename Detail::CallTypes<W, F>::Answer> reply;
            auto future = reply.future();
            submit(std::move(function), std::move(reply), timeout, place);
            return future;
        }
    }

    /// Like the other call(), but passes the Result to \a then, on the thread of \a receiver.
    ///
    /// The receiver's event loop calls \a then, never this function, so \a then may make another
    /// call. If the receiver is null or is destroyed meanwhile, \a function is still called and
    /// \a then is not.
    template <class F, class Then>
    void call(F function, QObject *receiver, Then then, Duration timeout = Duration(5'000),
              Detail::SourceLocation place = Detail::SourceLocation::here()) const
    {
        if constexpr (acceptsFunction<F>()) {
            using Answer = typename Detail::CallTypes<W, F>::Answer;
            if constexpr (std::is_invocable_v<Then &, Answer>) {
                static_assert(!Detail::IsTask<std::invoke_result_t<Then &, Answer>>,
                              "Steward::Handle<W>::call() wants no coroutine as `then`; let it "
                              "spawn() the Task");
                submit(std::move(function),
                       Detail::ReceiverReply<Answer, Then>(receiver, std::move(then)), timeout,
                       place);
            } else {
                static_assert(!sizeof(Then),
                              "Steward::Handle<W>::call() wants a `then` that takes the Result: a "
                              "Result<void> if the function returns void or Error");
            }
        }
    }

    /// Connects \a signal of every run's Worker to \a slot: of the live one at once, and of each
    /// later one as soon as its factory has returned. You can call it before the service exists.
    ///
    /// As with `QObject::connect()`, the slot is a function or a member of the receiver, may take
    /// fewer arguments than the signal, and is called on the thread of \a receiver. The connection
    /// ends when the receiver is destroyed, which may be at any moment, or when you disconnect the
    /// result. `sender()` is not the Worker.
    template <class Signal, class Receiver, class Slot>
    QMetaObject::Connection connect(Signal signal, Receiver *receiver, Slot slot) const
    {
        using Traits = Detail::SignalTraits<Signal>;
        if constexpr (!std::is_base_of_v<typename Traits::Sender, W>) {
            static_assert(!sizeof(Signal), "Steward::Handle<W>::connect() wants a signal of W");
        } else if constexpr (std::is_member_function_pointer_v<Slot>) {
            return connect(signal, receiver, std::bind_front(slot, receiver));
        } else {
            using Arguments = typename Traits::Arguments;
            constexpr auto accepted = decltype(Detail::acceptedArguments<Slot, Arguments>(
                std::make_index_sequence<std::tuple_size_v<Arguments>>()))();
            if constexpr (std::is_void_v<typename decltype(accepted)::type>) {
                static_assert(!sizeof(Slot), "Steward::Handle<W>::connect() wants a slot that "
                                             "takes the signal's arguments, or the first of them");
            } else {
                return Detail::listen(*m_reach.signalRelay, receiver,
                                      std::make_shared<Slot>(std::move(slot)),
                                      Detail::tapOf<W, Slot>(signal, accepted));
            }
        }
    }

    /// A handle that reaches nothing until its service() runs.
    Handle() = default;
    /// The copy reaches the same service. Moving copies too, so a moved-from handle stays usable.
    Handle(const Handle &) = default;
    /// Reaches the same service from now on.
    Handle &operator=(const Handle &) = default;

private:
    template <class F>
    static constexpr bool acceptsFunction()
    {
        static_assert(std::is_invocable_v<F &, W &>,
                      "Steward::Handle<W>::call() wants a function that takes a W &");
        return std::is_invocable_v<F &, W &>;
    }

    template <class F, class Reply>
    void submit(F function, Reply reply, Duration timeout, Detail::SourceLocation place) const
    {
        // A copy, as a continuation may destroy this handle.
        const std::shared_ptr<Detail::CallRoute> route = m_reach.route;
        Detail::submit(
            *route,
            std::make_unique<Detail::TypedCall<W, F, Reply>>(std::move(function), std::move(reply)),
            timeout, place);
    }

    Detail::Reach m_reach{Detail::makeCallRoute(), Detail::makeSignalRelay()};
};

} // namespace Steward
