#pragma once

#include <Steward/detail/call.h>

namespace Steward {

/// How many calls may wait for one Worker. Further ones are Unavailable at once.
inline constexpr int MaxWaitingCalls = 16'384;

/// Reaches whichever \a W is live, across restarts.
///
/// A cheap copy, and safe on any thread. It may outlive the controller. One handle, with its
/// copies, serves one service at a time.
template <class W>
class Handle
{
public:
    /// As workerService(), and calls through this handle reach the Worker of each run.
    Service service(const QString &name, std::function<std::unique_ptr<W>()> factory) const
    {
        static_assert(std::is_base_of_v<Worker, W>,
                      "Steward::Handle<W> wants W to be a subclass of Steward::Worker");
        return Detail::callableService(m_inbox, name, std::move(factory));
    }

    /// \cond
    template <class F>
    requires(!std::is_convertible_v<F, std::function<std::unique_ptr<W>()>>) //
        Service service(const QString &, F)
    const
    {
        static_assert(!sizeof(F), "Steward::Handle<W>::service() wants a factory that takes no "
                                  "arguments and returns a std::unique_ptr<W>");
        return {};
    }
    /// \endcond

    /// Runs \a function, which takes a `W &`, on the Worker's thread: in the order of calling, and
    /// at most once. If it returns a `T`, or a `QFuture<T>`, this gives a `QFuture<Result<T>>`. If
    /// that `T` is Error, it gives a `QFuture<Result<void>>` with the function's error.
    ///
    /// While the service is starting, in backoff or restarting, the call waits for its next run.
    /// The future always finishes, by \a timeout, and needs no event loop. Its error is:
    /// - Unavailable if the function never ran and never will: no run is on its way, too many calls
    ///   wait, the timeout passed while it waited, or it would have had to wait and the caller is a
    ///   run that is itself ending. This is logged, and nothing else reads as Unavailable.
    /// - Timeout or Cancelled if it began, and its result is unknown.
    /// - Exception if it threw, which also fails the run.
    template <class F>
    auto call(F function, Duration timeout = Duration(5'000)) const
    {
        if constexpr (acceptsFunction<F>()) {
            Detail::FutureReply<typename Detail::CallTypes<W, F>::Answer> reply;
            auto future = reply.future();
            submit(std::move(function), std::move(reply), timeout);
            return future;
        }
    }

    /// As the other call(), but gives the Result to \a then, on the thread of \a receiver.
    ///
    /// That happens from its event loop, never inside this function, so \a then may call again. If
    /// the receiver is null or is destroyed meanwhile, \a function still runs and \a then does not.
    template <class F, class Then>
    void call(F function, QObject *receiver, Then then, Duration timeout = Duration(5'000)) const
    {
        if constexpr (acceptsFunction<F>()) {
            using Answer = typename Detail::CallTypes<W, F>::Answer;
            if constexpr (std::is_invocable_v<Then &, Answer>) {
                submit(std::move(function),
                       Detail::ReceiverReply<Answer, Then>(receiver, std::move(then)), timeout);
            } else {
                static_assert(!sizeof(Then),
                              "Steward::Handle<W>::call() wants a `then` that takes the Result: a "
                              "Result<void> if the function returns void or Error");
            }
        }
    }

    /// A handle that reaches nothing until its service() runs.
    Handle() = default;
    /// Reaches the same service. A move copies too, so no handle is ever empty.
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
    void submit(F function, Reply reply, Duration timeout) const
    {
        // A copy, as a continuation may destroy this handle.
        const std::shared_ptr<Detail::Inbox> inbox = m_inbox;
        Detail::submit(
            *inbox,
            std::make_unique<Detail::TypedCall<W, F, Reply>>(std::move(function), std::move(reply)),
            timeout);
    }

    std::shared_ptr<Detail::Inbox> m_inbox = Detail::makeInbox();
};

} // namespace Steward
