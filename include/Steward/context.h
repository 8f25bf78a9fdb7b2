#pragma once

#include <Steward/error.h>

#include <QtCore/QDeadlineTimer>
#include <QtCore/QFuture>

#include <functional>
#include <memory>
#include <stop_token>
#include <type_traits>
#include <typeinfo>

namespace Steward {

namespace Private {
class Run;
}

/// One run of one service, as its callbacks see it.
///
/// A cheap copy, and every function is safe on any thread. Once the run has ended the context is
/// inert: it reads as cancelled, and cannot affect a later run.
class STEWARD_CORE_EXPORT Context
{
    Q_GADGET

public:
    /// Why a run must end.
    enum class CancelReason {
        NotCancelled,
        Shutdown, ///< Shutdown has reached this service, whatever triggered it.
        Restart, ///< The run failed, ended or is being restarted, while the others carry on.
        Detached, ///< Its Supervisor is removing it.
    };
    Q_ENUM(CancelReason)

    /// An inert context that belongs to no run.
    Context();

    /// The run whose callback, guarded slot or posted function is under way on the calling thread.
    /// Inert if there is none. It is how `stop` and the probes, which are given none, find theirs.
    static Context current();

    /// The service's name.
    QString name() const;

    /// The parent for the run's objects. It is deleted on the service's thread, after every
    /// callback has returned. Null on any other thread, and after the run.
    QObject *scope() const;

    /// Whether the run has started cleanly, and is not cancelled.
    bool isRunning() const;

    /// Whether the run must end now.
    bool isCancelled() const;
    /// Why the run must end. The first reason stands.
    CancelReason cancelReason() const;
    /// Fires when the run is cancelled. Its callbacks run on a helper thread.
    std::stop_token stopToken() const;
    /// Fires when shutdown begins, which may be well before this service's turn: take no new work.
    std::stop_token drainToken() const;
    /// When supervision will go on without this run: Forever until it is cancelled, and expired
    /// once it has ended. It moves when a shutdown begins, at this service's turn, and after the
    /// process was paused.
    QDeadlineTimer stopDeadline() const;

    /// Blocks the calling thread for \a duration, on the controller's Clock. Returns false if the
    /// run is cancelled first.
    bool sleep(Duration duration) const;

    /// Blocks, through any backoff, until \a earlierService is ready or Completed.
    ///
    /// Gives DependencyFailed if it has ended otherwise, and Cancelled at shutdown or when this run
    /// is cancelled. Gives InvalidState unless it was added before this service, and also on a
    /// borrowed thread or in a Supervisor's child. The wait is not held against `startTimeout`.
    Error waitFor(const QString &earlierService) const;

    /// Fails the run, unless `isExpectedError` accepts \a error. After cancellation the error goes
    /// to ServiceInfo::stopError. Passing success logs a warning and does nothing.
    void fail(const Error &error) const;

    /// In `start`: the run has started when \a future gives success, and the event loop runs
    /// meanwhile. A cancelled future is a Failure, and a throwing one an Exception. Cancelling the
    /// run ends the wait, and no `stop` follows. Anywhere else it logs a warning and does nothing.
    void startedWhen(QFuture<Error> future) const;
    /// In `stop`: the run has stopped when \a future finishes, and the event loop runs meanwhile.
    /// Anywhere else it logs a warning and does nothing.
    void stoppedWhen(QFuture<Error> future) const;

    /// Polls this run's probes now, for a service that knows that its health has changed. Those
    /// polls count toward no threshold. Does nothing unless isRunning().
    void refreshHealth() const;

    /// Wraps \a slot, for `connect()`, so that an exception from it fails the run. Once the run's
    /// objects are being deleted, the slot is no longer called. In both cases the wrapper returns a
    /// default-constructed value.
    template <class F>
    auto guard(F slot) const;

    /// \name For writers of new kinds of service
    /// An ordinary service needs none of these. See ServiceKind.
    /// @{

    /// Makes \a object a child of scope(), and remembers it as this run's \a T, in place of any
    /// earlier one. Where scope() is null, it deletes the object and gives null.
    template <class T>
    T *store(std::unique_ptr<T> object) const;
    /// This run's \a T. Null if none was stored, if it has been deleted, or where scope() is null.
    template <class T>
    T *stored() const;

    /// Whether supervision has Stopped while this run was still live.
    bool isAbandoned() const;
    /// As stopDeadline(), but being overtaken by the next turn does not count: this is the end of
    /// the service's own `stopTimeout`, or of the whole shutdown.
    QDeadlineTimer finalDeadline() const;

    /// Ends the run as Completed, as a `run` that returns success does. During `start` that takes
    /// effect once the run has started. After cancellation it does nothing.
    void complete() const;

    /// Cancels a call that setAlarm() arranged, when its last copy is destroyed or reset. That
    /// waits for the call if it is under way on another thread.
    using Alarm = std::shared_ptr<void>;

    /// Queues \a function to the service's thread, where it runs before `stop`, in order, and as a
    /// guarded slot. Returns false, and drops it, unless isRunning(), and for a service with `run`.
    bool post(std::function<void()> function) const;

    /// Calls \a ring on a helper thread at \a deadline, even while the service's thread is blocked,
    /// unless the Alarm is destroyed first. When supervision has Stopped it rings early. An
    /// exception from it fails the run. Once the run has ended or is abandoned, this gives null.
    [[nodiscard]] Alarm setAlarm(QDeadlineTimer deadline, std::function<void()> ring) const;

    /// Logs "<service> <what>: <error>" as a warning, for trouble that does not fail the run. The
    /// log limits how many it takes from one service.
    void warn(const QString &what, const Error &error) const;

    /// @}

private:
    friend class Private::Run;
    template <class F>
    class Guarded;

    Q_DECL_HIDDEN explicit Context(std::shared_ptr<Private::Run> run);
    QObject *storeAs(const std::type_info &type, std::unique_ptr<QObject> object) const;
    QObject *storedAs(const std::type_info &type) const;
    void callGuarded(const std::function<void()> &function) const;

    std::shared_ptr<Private::Run> m_run;
};

/// \cond
template <class F>
class Context::Guarded
{
public:
    Guarded(Context context, F slot) : m_context(std::move(context)), m_slot(std::move(slot)) { }

    // connect() drops a signal's trailing arguments until this substitutes.
    template <class... Arguments, class R = std::invoke_result_t<F &, Arguments...>>
    std::decay_t<R> operator()(Arguments &&...arguments) const
    {
        const auto call = [&]() -> R { return m_slot(std::forward<Arguments>(arguments)...); };
        if constexpr (std::is_void_v<R>) {
            m_context.callGuarded(call);
        } else {
            std::decay_t<R> result{};
            m_context.callGuarded([&] { result = call(); });
            return result;
        }
    }

private:
    Context m_context;
    mutable F m_slot;
};

template <class F>
auto Context::guard(F slot) const
{
    return Guarded<F>(*this, std::move(slot));
}

template <class T>
T *Context::store(std::unique_ptr<T> object) const
{
    static_assert(std::is_base_of_v<QObject, T>, "Steward::Context::store() wants a QObject");
    return static_cast<T *>(storeAs(typeid(T), std::move(object)));
}

template <class T>
T *Context::stored() const
{
    return static_cast<T *>(storedAs(typeid(T)));
}
/// \endcond

} // namespace Steward
