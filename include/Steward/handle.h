#pragma once

#include <Steward/detail/call.h>

namespace Steward {

/// How many calls to one Worker may be waiting or begun. Further ones are Unavailable at once.
inline constexpr int MaxWaitingCalls = 16'384;
/// The same for a service's posts, and its tasks with a time limit.
inline constexpr int MaxWaitingPosts = 1'048'576;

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

    /// The same for a W that is default-constructed. It may be any QObject.
    Service service(const QString &name) const
    {
        static_assert(std::is_default_constructible_v<W>,
                      "Steward::Handle<W>::service() wants a factory, as W's constructor has "
                      "parameters");
        const auto factory = [] { return std::make_unique<W>(); };
        if constexpr (std::is_base_of_v<Worker, W>)
            return service(name, factory);
        else
            return service(name, factory, {});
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
                                       Detail::untyped(std::move(hooks)));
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

    /// Has the Worker's thread call \a function with the `W &` and the \a arguments, so
    /// `post(&W::save, record)` will do. Use it when you need no result.
    ///
    /// Posts and calls are executed in the order in which they were made, and each at most once. A
    /// post has no timeout, and waits through any outage while a run is coming. If none is, or
    /// MaxWaitingPosts are waiting, it is refused: that is logged, and the result, an Error that
    /// you may ignore, is Unavailable. An Error that the function returns is logged, and an
    /// exception fails the run. It takes any number of arguments; with up to three, messages name
    /// the line of the post.
    template <class F, class... Arguments>
    requires(sizeof...(Arguments) > 3) //
        Detail::IgnorableError post(F function, Arguments... arguments)
    const
    {
        return postFrom(Detail::SourceLocation::unknown(), std::move(function),
                        std::move(arguments)...);
    }
    /// \cond
    // No default argument can follow a pack.
    template <class F>
    Detail::IgnorableError post(F function,
                                Detail::SourceLocation place = Detail::SourceLocation::here()) const
    {
        return postFrom(place, std::move(function));
    }
    template <class F, class A>
    Detail::IgnorableError post(F function, A a,
                                Detail::SourceLocation place = Detail::SourceLocation::here()) const
    {
        return postFrom(place, std::move(function), std::move(a));
    }
    template <class F, class A, class B>
    Detail::IgnorableError post(F function, A a, B b,
                                Detail::SourceLocation place = Detail::SourceLocation::here()) const
    {
        return postFrom(place, std::move(function), std::move(a), std::move(b));
    }
    template <class F, class A, class B, class C>
    Detail::IgnorableError post(F function, A a, B b, C c,
                                Detail::SourceLocation place = Detail::SourceLocation::here()) const
    {
        return postFrom(place, std::move(function), std::move(a), std::move(b), std::move(c));
    }
    /// \endcond

    /// Calls \a function, which takes a `W &`, on the Worker's thread, in order with the posts.
    ///
    /// If the function returns a `T`, a `QFuture<T>` or a `Task<T>`, this returns a
    /// `QFuture<Result<T>>`. If `T` is Error, it returns a `QFuture<Result<void>>` that holds the
    /// function's error. Cancelling it drops a call that waits, and destroys the task of one that
    /// has begun.
    ///
    /// While the service is starting, in backoff or restarting, the call waits for its next run.
    /// The future always finishes within \a timeout, and needs no event loop. With no timeout the
    /// call has 5 s, which start afresh whenever earlier work finishes. The errors are:
    /// - Unavailable if the function was not called and never will be. That happens if no run is
    ///   coming, if too many calls are open, if the timeout passed during the wait, or if the
    ///   caller is a run that is ending and the call would have to wait for another run. It is
    ///   logged. No other case gives Unavailable, so it is always safe to retry.
    /// - Timeout or Cancelled if the function began, and its result is unknown.
    /// - Exception if the function threw, which also fails the run.
    template <class F>
    [[nodiscard("use post() if you need no result")]] auto
    call(F function, std::optional<Duration> timeout = {},
         Detail::SourceLocation place = Detail::SourceLocation::here()) const
    {
        return callForFuture({Kind::Call, timeout, place}, std::move(function));
    }

    /// Like the other call(), but passes the Result to \a then, on the thread of \a receiver.
    ///
    /// The receiver's event loop calls \a then, never this function, so \a then may make another
    /// call. If the receiver is null or is destroyed meanwhile, \a function is still called and
    /// \a then is not.
    template <class F, class Then>
    void call(F function, QObject *receiver, Then then, std::optional<Duration> timeout = {},
              Detail::SourceLocation place = Detail::SourceLocation::here()) const
    {
        callForReceiver({Kind::Call, timeout, place}, std::move(function), receiver,
                        std::move(then));
    }

    /// Like call(), but now or never: it is Unavailable unless the service is Running, and never
    /// passes to a later run.
    template <class F>
    [[nodiscard("use post() if you need no result")]] auto
    tryCall(F function, std::optional<Duration> timeout = {},
            Detail::SourceLocation place = Detail::SourceLocation::here()) const
    {
        return callForFuture({Kind::TryCall, timeout, place}, std::move(function));
    }

    /// The same with a receiver.
    template <class F, class Then>
    void tryCall(F function, QObject *receiver, Then then, std::optional<Duration> timeout = {},
                 Detail::SourceLocation place = Detail::SourceLocation::here()) const
    {
        callForReceiver({Kind::TryCall, timeout, place}, std::move(function), receiver,
                        std::move(then));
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
        return Detail::hearSignal<W, Detail::DirectTap>(m_reach, signal, receiver, std::move(slot));
    }

    /// Posts each emission of \a signal to \a slot, which is a member of W or takes a `W &` first.
    /// So none is lost in a restart. As with `QObject::connect()`, the slot may take fewer
    /// arguments than the signal, and the connection ends with the \a sender.
    template <class Sender, class Signal, class Slot>
    QMetaObject::Connection
    connectFrom(Sender *sender, Signal signal, Slot slot,
                Detail::SourceLocation place = Detail::SourceLocation::here()) const
    {
        return Detail::forwardSignal<W, Slot>(
            sender, signal,
            [handle = *this, slot = std::move(slot), place](const auto &...arguments) {
                handle.postFrom(place, slot, arguments...);
            });
    }

    /// Posts \a setter with \a value, and calls it with its latest value on each later Worker,
    /// before that is started. You can call it before the service exists. An Error that the setter
    /// returns is logged. The setter is a member of W, or a function that captures nothing.
    template <class Setter, class T>
    void set(Setter setter, T value) const
    {
        static_assert(std::is_invocable_v<const Setter &, W &, const T &>,
                      "Steward::Handle<W>::set() wants a setter of W that takes the value");
        // Two such functions could not be told apart, and one would replace the other.
        static_assert(!std::is_class_v<Setter> || std::is_empty_v<Setter>,
                      "Steward::Handle<W>::set() wants a setter that captures nothing; put what it "
                      "needs in the value");
        Detail::set(m_reach, std::make_shared<Detail::TypedSetting<W, Setter, T>>(
                                 std::move(setter), std::move(value)));
    }

    /// A Mirror of what \a getter gives for each run's Worker. The getter is called from the event
    /// loop of the Worker's thread: once the service is Running, and after the signal \a changed.
    template <class Getter, class Signal>
    auto mirror(Getter getter, Signal changed) const
    {
        static_assert(
            std::is_invocable_v<
                Getter &,
                W &> && std::is_base_of_v<typename Detail::SignalTraits<Signal>::Sender, W>,
            "Steward::Handle<W>::mirror() wants a getter and a signal of W");
        using T = std::remove_cvref_t<std::invoke_result_t<Getter &, W &>>;
        const auto read = [getter](QObject &worker) mutable -> Detail::Reading {
            return std::make_shared<T>(std::invoke(getter, static_cast<W &>(worker)));
        };
        const auto tap = [changed](QObject &worker, const std::function<void()> &note) {
            return QObject::connect(
                static_cast<W *>(&worker), changed, &worker,
                [captured = Detail::Captured(note)] { captured.copy()(); }, Qt::DirectConnection);
        };
        return Mirror<T>(Detail::makeMirror(*m_reach.signalRelay, read, tap));
    }

    /// A handle that reaches nothing until its service() runs.
    Handle() = default;
    /// The copy reaches the same service. Moving copies too, so a moved-from handle stays usable.
    Handle(const Handle &) = default;
    /// Reaches the same service from now on.
    Handle &operator=(const Handle &) = default;

private:
    template <class>
    friend class IsolatedHandle;

    using Kind = Detail::Work::Kind;
    using Terms = Detail::Work::Terms;

    template <class F>
    static constexpr bool acceptsFunction()
    {
        static_assert(std::is_invocable_v<F &, W &>,
                      "Steward::Handle<W>::call() wants a function that takes a W &");
        return std::is_invocable_v<F &, W &>;
    }

    template <class F, class... Arguments>
    Detail::IgnorableError postFrom(Detail::SourceLocation place, F function,
                                    Arguments... arguments) const
    {
        constexpr bool takesValues = std::is_invocable_v<F &, W &, Arguments...>;
        if constexpr (takesValues || std::is_invocable_v<F &, W &, Arguments &...>) {
            auto bound = [function = std::move(function),
                          ... kept = std::move(arguments)](W &worker) mutable -> decltype(auto) {
                if constexpr (takesValues)
                    return std::invoke(function, worker, std::move(kept)...);
                else
                    return std::invoke(function, worker, kept...);
            };
            return submit(
                std::make_shared<Detail::TypedCall<W, decltype(bound), Detail::LoggedReply>>(
                    Terms{Kind::Post, {}, place}, std::move(bound)));
        } else {
            static_assert(!sizeof(F), "Steward::Handle<W>::post() wants a function that takes a "
                                      "W & and the arguments");
            return {};
        }
    }

    template <class F>
    auto callForFuture(const Terms &terms, F function) const
    {
        if constexpr (acceptsFunction<F>()) {
            using Reply = Detail::FutureReply<typename Detail::CallTypes<W, F>::Answer>;
            auto call =
                std::make_shared<Detail::TypedCall<W, F, Reply>>(terms, std::move(function));
            auto future = call->reply().future();
            submit(std::move(call));
            return future;
        }
    }

    template <class F, class Then>
    void callForReceiver(const Terms &terms, F function, QObject *receiver, Then then) const
    {
        if constexpr (acceptsFunction<F>()) {
            using Answer = typename Detail::CallTypes<W, F>::Answer;
            if constexpr (std::is_invocable_v<Then &, Answer>) {
                static_assert(!Detail::IsTask<std::invoke_result_t<Then &, Answer>>,
                              "Steward::Handle<W>::call() wants no coroutine as `then`; let it "
                              "spawn() the Task");
                using Reply = Detail::ReceiverReply<Answer, Then>;
                submit(std::make_shared<Detail::TypedCall<W, F, Reply>>(
                    terms, std::move(function), Detail::channelTo(*m_reach.route, receiver),
                    std::move(then)));
            } else {
                static_assert(!sizeof(Then),
                              "Steward::Handle<W>::call() wants a `then` that takes the Result: a "
                              "Result<void> if the function returns void or Error");
            }
        }
    }

    Detail::IgnorableError submit(std::shared_ptr<Detail::Work> work) const
    {
        return {Detail::submit(*m_reach.route, std::move(work))};
    }

    Detail::Reach m_reach = Detail::makeReach();
};

} // namespace Steward
