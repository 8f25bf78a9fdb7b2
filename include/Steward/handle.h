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
    /// As workerService(), and calls through this handle reach the Worker while it is Running.
    Service service(const QString &name, std::function<std::unique_ptr<W>()> factory) const
    {
        static_assert(std::is_base_of_v<Worker, W>,
                      "Steward::Handle<W> wants W to be a subclass of Steward::Worker");
        return Detail::callableService(m_queue, name, std::move(factory));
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
    /// at most once. If it returns a `T`, or a `QFuture<T>`, this gives a `QFuture<Result<T>>`.
    ///
    /// The future always finishes, by \a timeout, and needs no event loop. Its error is:
    /// - Unavailable if the function never ran and never will: no Worker is Running, too many
    ///   calls wait, or the timeout passed while it waited.
    /// - Timeout or Cancelled if it began, and its result is unknown.
    /// - Exception if it threw, which also fails the run.
    template <class F>
    auto call(F function, Duration timeout = Duration(5'000)) const
    {
        if constexpr (std::is_invocable_v<F &, W &>) {
            auto call = std::make_unique<Detail::TypedCall<W, F>>(std::move(function));
            auto future = call->future();
            Detail::submit(*m_queue, std::move(call), timeout);
            return future;
        } else {
            static_assert(!sizeof(F),
                          "Steward::Handle<W>::call() wants a function that takes a W &");
        }
    }

    /// A handle that reaches nothing until its service() runs.
    Handle() = default;
    /// Reaches the same service. A move copies too, so no handle is ever empty.
    Handle(const Handle &) = default;
    /// Reaches the same service from now on.
    Handle &operator=(const Handle &) = default;

private:
    std::shared_ptr<Detail::CallQueue> m_queue = Detail::makeCallQueue();
};

} // namespace Steward
