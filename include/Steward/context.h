#pragma once

#include <Steward/detail/sourcelocation.h>
#include <Steward/detail/stopwaiters.h>
#include <Steward/error.h>

#include <QtCore/QDateTime>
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

template <class T = void>
class Task;

/// \cond
namespace Detail {
template <class T>
inline constexpr bool IsTask = false;
template <class T>
inline constexpr bool IsTask<Task<T>> = true;

// In task.h.
template <class F>
std::function<void()> turnOfTask(F function, SourceLocation place);
} // namespace Detail
/// \endcond

/// Lets a service's callbacks query and control their run. A run is one attempt at a service, from
/// its `start` to its cleanup. Each restart is a new run, with a new Context.
///
/// A Context is cheap to copy, and every function is safe on any thread. Once its run has ended it
/// is inert: it reads as cancelled, and cannot affect a later run.
class STEWARD_CORE_EXPORT Context
{
    Q_GADGET

public:
    /// Why a run was told to end.
    enum class CancelReason {
        NotCancelled,
        Shutdown, ///< Shutdown has reached this service, whatever triggered it.
        Restart, ///< The run failed, ended or is being restarted. Other services carry on.
        Detached, ///< Its Supervisor is removing it.
        DependencyLost, ///< A service in its `dependsOn` has to end. It starts afresh afterwards.
        SwitchedOff, ///< `stopService()` was called.
    };
    Q_ENUM(CancelReason)

    /// An inert context that belongs to no run.
    Context();

    /// The context of the callback, guarded slot or posted function that the calling thread is
    /// executing, or an inert one if there is none. Use it in `stop` and in probes, which have no
    /// Context parameter.
    static Context current();

    /// The service's name.
    QString name() const;

    /// The parent for the QObjects that this run creates. Steward deletes it on the service's
    /// thread, after every callback has returned. Null on any other thread, and after the run.
    QObject *scope() const;

    /// Whether `start` has succeeded, and the run has not been cancelled.
    bool isRunning() const;

    /// Whether the run has been told to end.
    bool isCancelled() const;
    /// Why the run was told to end. The first reason is kept.
    CancelReason cancelReason() const;
    /// Fires when the run is cancelled. Its callbacks run on a helper thread.
    std::stop_token stopToken() const;
    /// Fires when shutdown begins, to tell the service to drain: to take no new work, and finish
    /// what it has. stopToken() may fire much later, at this service's turn to stop.
    std::stop_token drainToken() const;
    /// The time by which this run should have ended. After it, Steward carries on without the run.
    ///
    /// It is Forever until the run is cancelled, and has expired once the run has ended. It can
    /// change when a shutdown begins, when this service's turn comes, when its dependants have
    /// ended, after reportProgress(), and after the process was paused.
    QDeadlineTimer stopDeadline() const;

    /// Blocks the calling thread for \a duration, on the controller's Clock. Returns false if the
    /// run is cancelled first.
    bool sleep(Duration duration) const;

    /// Blocks until \a earlierService is ready or Completed, even if that takes several restarts.
    /// The wait does not count toward `startTimeout`. To wait before the start, and to end with
    /// that service, use Service::dependsOn instead. The errors are:
    /// - DependencyFailed if that service has Failed or Stopped, is Off, or waits for such a one.
    /// - Cancelled if shutdown begins, or this run is cancelled.
    /// - InvalidState if that service was not added before this one, or if this one borrows a
    ///   thread or is a Supervisor's child. Its cause is Permanent, so it is not retried.
    Error waitFor(const QString &earlierService) const;

    /// Fails the run with \a error. If `isExpectedError` accepts the error, the service ends as
    /// Stopped instead. If the run is already cancelled, the error goes to ServiceInfo::stopError.
    /// Passing success logs a warning and does nothing.
    void fail(const Error &error) const;

    /// Makes `start` asynchronous: the service stays Starting until \a future finishes, and the
    /// future's Error is the result of the start. The thread's event loop runs meanwhile.
    ///
    /// A cancelled future gives a Failure, and one that throws gives an Exception. If the run is
    /// cancelled first, the wait ends and `stop` is not called. Outside `start`, this logs a
    /// warning and does nothing.
    void startedWhen(QFuture<Error> future) const;
    /// The same for a future with no result, such as that of `QtFuture::connect()`.
    void startedWhen(QFuture<void> future) const;
    /// The same for a `Task<Error>` or a `Task<>`, which begins at once.
    template <class T>
    void startedWhen(Task<T> task,
                     Detail::SourceLocation place = Detail::SourceLocation::here()) const;
    /// Makes `stop` asynchronous: the service stays Stopping until \a future finishes. The thread's
    /// event loop runs meanwhile. Outside `stop`, this logs a warning and does nothing.
    void stoppedWhen(QFuture<Error> future) const;
    /// The same for a future with no result.
    void stoppedWhen(QFuture<void> future) const;
    /// The same for a `Task<Error>` or a `Task<>`, which begins at once.
    template <class T>
    void stoppedWhen(Task<T> task,
                     Detail::SourceLocation place = Detail::SourceLocation::here()) const;

    /// Calls \a function on the service's thread after each \a interval of the controller's Clock,
    /// until the run is cancelled. Turns that it misses are left out. An exception fails the run,
    /// and so does an Error that \a function returns. If it returns a Task, that is spawned, and
    /// turns are skipped while it is unfinished.
    ///
    /// The run fails for good if \a interval is not positive, or if the service has a `run`
    /// callback, which should use sleep().
    void every(Duration interval, std::function<void()> function,
               Detail::SourceLocation place = Detail::SourceLocation::here()) const;
    /// A future that finishes after \a duration of the controller's Clock. It works during `stop`
    /// too, and is cancelled when the run has ended. It finishes on the service's thread, or with a
    /// `run` callback on a helper. To block, use sleep().
    [[nodiscard]] QFuture<void> delay(Duration duration) const;

    /// Like delay(), but finishes when currentDateTime() has reached \a time. It notices a suspend,
    /// or a change of the system's clock, within a minute. An invalid time fails the run for good.
    [[nodiscard]] QFuture<void> until(const QDateTime &time) const;
    /// The local date and time. Under a manual clock, it moves with that clock.
    QDateTime currentDateTime() const;

    /// Begins a `Task<Error>` or a `Task<>` that belongs to this run: at once on the service's
    /// thread, and from any other soon. An error that it returns fails the run. After `stop` it is
    /// destroyed and never begins. The run fails for good if the service has a `run` callback.
    template <class T>
    void spawn(Task<T> task, Detail::SourceLocation place = Detail::SourceLocation::here()) const;
    /// The same for a task that is work, like a call: a run that is told to end waits for it, until
    /// \a timeLimit has passed. To cut it short is an error of the stop.
    template <class T>
    void spawn(Task<T> task, Duration timeLimit,
               Detail::SourceLocation place = Detail::SourceLocation::here()) const;

    /// \cond
    template <class F, class R = std::invoke_result_t<F &>>
    requires(!std::is_void_v<R>) //
        void every(Duration interval, F function,
                   Detail::SourceLocation place = Detail::SourceLocation::here()) const;
    template <class F>
    requires(!std::is_invocable_v<F &>) //
        void every(Duration, F) const
    {
        static_assert(!sizeof(F), "Steward::Context::every() wants a function with no parameters");
    }
    template <class Other>
    requires(!Detail::IsTask<Other>) //
        void spawn(const Other &, Duration = {}) const
    {
        static_assert(!sizeof(Other *),
                      "Steward::Context::spawn() wants a Task; call the coroutine");
    }
    template <class T>
    void startedWhen(const QFuture<T> &) const
    {
        static_assert(!sizeof(T), "startedWhen() wants a QFuture<Steward::Error>, a QFuture<void> "
                                  "or a Task; to ignore a value, convert to QFuture<void>");
    }
    template <class T>
    void stoppedWhen(const QFuture<T> &) const
    {
        static_assert(!sizeof(T), "stoppedWhen() wants a QFuture<Steward::Error>, a QFuture<void> "
                                  "or a Task; to ignore a value, convert to QFuture<void>");
    }
    template <class F>
    requires Detail::IsTask<std::invoke_result_t<F &>> //
    bool post(F) const
    {
        static_assert(!sizeof(F), "Steward::Context::post() wants no coroutine; spawn() the Task");
        return false;
    }
    /// \endcond

    /// Polls this run's probes now. Call it when the service knows that its health has changed.
    /// These polls do not count toward `healthFailureThreshold`. Does nothing unless isRunning().
    void refreshHealth() const;

    /// Says that a long start, task or stop is moving. \a text and \a fraction, from 0 to 1, appear
    /// in ServiceInfo until that start or stop ends. A call with no arguments clears them.
    ///
    /// Each call starts these afresh: `startTimeout`, the 30 s after which a start is Degraded, the
    /// timeout of an unanswered probe, and `stopTimeout`. It never extends a shutdown. Call it as
    /// often as you like, because receivers get only the latest. Does nothing after the run.
    void reportProgress(const QString &text = {}, double fraction = -1) const;

    /// Wraps \a slot for `connect()`, so that an exception from the slot fails the run. Once
    /// Steward begins to delete the run's objects, the wrapper no longer calls the slot. If the
    /// slot throws or is not called, the wrapper returns a default-constructed value. The
    /// error names the file and line of this call, as it does for every() and spawn().
    template <class F>
    auto guard(F slot, Detail::SourceLocation place = Detail::SourceLocation::here()) const;

    /// \name For writers of new kinds of service
    /// An ordinary service needs none of these. See ServiceKind.
    /// @{

    /// Makes \a object a child of scope(), and returns it. From now on stored() finds it by the
    /// type \a T. An earlier \a T stays alive, but is no longer found. Where scope() is null, this
    /// deletes the object and returns null.
    template <class T>
    T *store(std::unique_ptr<T> object) const;
    /// The object that this run gave to store() as exactly the type \a T. Null if there is none, if
    /// it has been deleted, or where scope() is null.
    template <class T>
    T *stored() const;

    /// Whether the controller or supervisor reached Stopped before this run had ended.
    bool isAbandoned() const;
    /// The end of the service's own `stopTimeout`, or of the whole shutdown if that is sooner. It
    /// differs from stopDeadline() only in a shutdown, where it ignores the end of the service's
    /// turn. Use it to time a last resort, such as killing a process.
    QDeadlineTimer finalDeadline() const;

    /// Ends the service as Completed, like a `run` callback that returns success. If called during
    /// `start`, it takes effect once the start has succeeded. Does nothing if the run is cancelled.
    void complete() const;

    /// Keeps an alarm from setAlarm() set. Destroying or resetting the last copy cancels the alarm,
    /// and waits for its function if that is executing on another thread.
    using Alarm = std::shared_ptr<void>;

    /// Queues \a function to the service's thread, as if wrapped in guard(). It is work, like
    /// Handle::post(), but belongs to this run and is dropped if that fails. Returns false and
    /// drops the function if isRunning() is false, if the queue is full, or if the service has a
    /// `run` callback.
    bool post(std::function<void()> function) const;

    /// Calls \a ring on a helper thread at \a deadline, even if the service's thread is blocked.
    /// Keep the returned Alarm, because destroying it cancels the call.
    ///
    /// If the controller or supervisor reaches Stopped first, \a ring is called then. An exception
    /// from it fails the run. Returns null if the run has ended or is abandoned.
    [[nodiscard]] Alarm setAlarm(QDeadlineTimer deadline, std::function<void()> ring) const;

    /// Logs "<service> <what>: <error>" as a warning, for trouble that does not fail the run. Each
    /// service's warnings are rate-limited.
    void warn(const QString &what, const Error &error) const;

    /// @}

private:
    friend class Private::Run;
    template <class F>
    class Guarded;

    Q_DECL_HIDDEN explicit Context(std::shared_ptr<Private::Run> run);
    QObject *storeAs(const std::type_info &type, std::unique_ptr<QObject> object) const;
    QObject *storedAs(const std::type_info &type) const;
    void callGuarded(const std::function<void()> &function, Detail::SourceLocation place) const;

    std::shared_ptr<Private::Run> m_run;
};

/// \cond
template <class F>
class Context::Guarded
{
public:
    Guarded(Context context, F slot, Detail::SourceLocation place)
        : m_context(std::move(context)),
          m_slot(std::move(slot)),
          m_place(place)
    {
    }

    // connect() drops a signal's trailing arguments until this substitutes.
    template <class... Arguments, class R = std::invoke_result_t<F &, Arguments...>>
    std::decay_t<R> operator()(Arguments &&...arguments) const
    {
        static_assert(
            !Detail::IsTask<R>,
            "Steward::Context::guard() wants no coroutine; let the slot spawn() the Task");
        const auto call = [&]() -> R { return m_slot(std::forward<Arguments>(arguments)...); };
        if constexpr (std::is_void_v<R>) {
            m_context.callGuarded(call, m_place);
        } else {
            std::decay_t<R> result{};
            m_context.callGuarded([&] { result = call(); }, m_place);
            return result;
        }
    }

private:
    Context m_context;
    mutable F m_slot;
    Detail::SourceLocation m_place;
};

template <class F>
auto Context::guard(F slot, Detail::SourceLocation place) const
{
    return Guarded<F>(*this, std::move(slot), place);
}

template <class F, class R>
requires(!std::is_void_v<R>) //
    void Context::every(Duration interval, F function, Detail::SourceLocation place) const
{
    if constexpr (Detail::IsTask<R>) {
        every(interval, Detail::turnOfTask(std::move(function), place), place);
    } else {
        const auto call = [function = std::move(function)]() mutable {
            if constexpr (!std::is_base_of_v<Error, std::remove_cvref_t<R>>)
                std::invoke(function);
            else if (const Error error = std::invoke(function))
                current().fail(error);
        };
        every(interval, std::function<void()>(call), place);
    }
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
