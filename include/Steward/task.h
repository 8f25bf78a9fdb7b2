#pragma once

#include <Steward/detail/task.h>
#include <Steward/result.h>

#include <QtCore/QScopeGuard>

namespace Steward {

/// A coroutine that belongs to a run. It can `co_await` a QFuture or another Task.
///
/// \code
/// Steward::Task<Steward::Error> Modem::dial()
/// {
///     m_socket.connectToHost(m_host, 23);
///     co_await QtFuture::connect(&m_socket, &QTcpSocket::connected);
///     co_return {};
/// }
/// \endcode
///
/// A task begins when it is awaited, is given to Context::spawn(), Context::startedWhen() or
/// Context::stoppedWhen(), or is returned from a Handle's call. It is executed only on its run's
/// thread. If it is still suspended when the run ends, it is destroyed with its locals, after
/// `stop` and before the Worker. One that is a member function of a QObject also ends with that
/// object. A task that awaits it then gets an Error, as from a cancelled future.
///
/// Awaiting a future that holds an exception throws that, and a cancelled future throws an Error.
/// Unless the task catches it, either one fails the run.
///
/// Take parameters by value, as a reference may not outlast the first suspension. For the same
/// reason, a lambda that captures does not compile as a coroutine.
template <class T>
class [[nodiscard]] Task
{
    static_assert(!std::is_reference_v<T>, "Steward::Task<T> wants a value, not a reference");

public:
    /// For the compiler.
    using promise_type = Detail::Promise<T>;

    /// Takes over the coroutine. To begin \a other afterwards is an error that fails the run.
    Task(Task &&other) noexcept
        : m_frame(std::exchange(other.m_frame, nullptr)),
          m_promise(other.m_promise)
    {
    }
    /// Destroys this task's coroutine, and takes over the other's.
    Task &operator=(Task &&other) noexcept
    {
        Task taken(std::move(other));
        std::swap(m_frame, taken.m_frame);
        m_promise = taken.m_promise;
        return *this;
    }
    /// A task that has not begun never will.
    ~Task()
    {
        if (m_frame)
            m_frame.destroy();
    }

private:
    friend promise_type;
    Task(std::coroutine_handle<> frame, promise_type *promise) : m_frame(frame), m_promise(promise)
    {
    }

    std::coroutine_handle<> m_frame;
    promise_type *m_promise;
};

/// Awaits \a task, and gives its value. If \a limit passes first on the controller's Clock, the
/// task is destroyed and the result is a Timeout. An Error that the task returns is
/// the result's `error` too, and what it throws is thrown on.
template <class T>
Task<Result<T>> withTimeout(Task<T> task, Duration limit);

/// The same for a future, which is left as it is if the time passes.
template <class T>
Task<Result<T>> withTimeout(QFuture<T> future, Duration limit);

class TaskMutexPrivate;

/// Lets one task at a time through, in the order of asking.
///
/// \code
/// const auto turn = co_await m_line.lock();
/// \endcode
///
/// Safe on any thread. It may be destroyed before the tasks that use it.
class STEWARD_CORE_EXPORT TaskMutex
{
public:
    /// Holds the mutex until it is destroyed, and so however its task ends.
    using Lock = std::shared_ptr<const void>;

    /// A mutex that nobody holds.
    TaskMutex();
    ~TaskMutex();
    Q_DISABLE_COPY_MOVE(TaskMutex)

    /// Finishes when it is the awaiting task's turn. It is not recursive.
    Task<Lock> lock();

private:
    std::shared_ptr<TaskMutexPrivate> d;
};

/// \cond
namespace Detail {

STEWARD_CORE_EXPORT Error timeoutAfter(Duration limit);

template <class T>
Task<T> awaiting(QFuture<T> future)
{
    co_return co_await future;
}

template <class T>
Task<Error> givingError(Task<T> task)
{
    static_assert(
        std::is_void_v<T> || std::is_same_v<T, Error>,
        "spawn(), startedWhen() and stoppedWhen() want a Task<> or a Task<Steward::Error>");
    if constexpr (std::is_same_v<T, Error>) {
        co_return co_await std::move(task);
    } else {
        co_await std::move(task);
        co_return Error();
    }
}

// g++ warns that the frame holds types which are local to the user's source.
QT_WARNING_PUSH
QT_WARNING_DISABLE_GCC("-Wsubobject-linkage")
template <class T, class Keep>
Task<Error> keepingResult(Task<T> task, Keep keep)
{
    if constexpr (std::is_void_v<T>)
        co_await std::move(task);
    else
        keep(co_await std::move(task));
    co_return Error();
}

// The task shares the function, which keeps its captures alive and shows that a turn is unfinished.
template <class F, class T>
Task<Error> takingTurn(Task<T> task, std::shared_ptr<F> /*function*/)
{
    co_return co_await givingError(std::move(task));
}
QT_WARNING_POP

template <class F>
std::function<void()> turnOfTask(F function, SourceLocation place)
{
    return [shared = std::make_shared<F>(std::move(function)), place] {
        if (shared.use_count() == 1) {
            launch(Context::current(), TaskRole::Spawned, takingTurn(std::invoke(*shared), shared),
                   place);
        }
    };
}

template <class T, class Keep>
std::shared_ptr<Task<Error>> taskOfCall(Task<T> task, Keep keep)
{
    return std::make_shared<Task<Error>>(keepingResult(std::move(task), std::move(keep)));
}

} // namespace Detail

template <class T>
void Context::spawn(Task<T> task, Detail::SourceLocation place) const
{
    Detail::launch(*this, Detail::TaskRole::Spawned, Detail::givingError(std::move(task)), place);
}

template <class T>
void Context::spawn(Task<T> task, Duration timeLimit, Detail::SourceLocation place) const
{
    Detail::launchWork(*this, Detail::givingError(std::move(task)), timeLimit, place);
}

template <class T>
Task<Result<T>> withTimeout(Task<T> task, Duration limit)
{
    QFuture<void> timer = Context::current().delay(limit);
    const auto cancelTimer = qScopeGuard(std::bind_front(&QFuture<void>::cancel, timer));
    Detail::LimitedTask<T> limited{std::move(task), {Detail::Limit::Kind::FutureIsOver, {}, timer}};
    Result<T> result;
    try {
        if constexpr (std::is_void_v<T>)
            co_await limited;
        else
            result.value.emplace(co_await limited);
    } catch (const Detail::TaskEnded &) {
        if (!timer.isFinished())
            throw;
        result.error = Detail::timeoutAfter(limit);
    }
    if constexpr (std::is_same_v<T, Error>)
        result.error = result.value.value_or(result.error);
    co_return result;
}

template <class T>
Task<Result<T>> withTimeout(QFuture<T> future, Duration limit)
{
    return withTimeout(Detail::awaiting(std::move(future)), limit);
}

template <class T>
void Context::startedWhen(Task<T> task, Detail::SourceLocation place) const
{
    Detail::launch(*this, Detail::TaskRole::Start, Detail::givingError(std::move(task)), place);
}

template <class T>
void Context::stoppedWhen(Task<T> task, Detail::SourceLocation place) const
{
    Detail::launch(*this, Detail::TaskRole::Stop, Detail::givingError(std::move(task)), place);
}
/// \endcond

} // namespace Steward

/// \cond
template <class T, class First, class... Rest>
struct std::coroutine_traits<Steward::Task<T>, First &, Rest...>
{
    using promise_type = Steward::Detail::CheckedPromise<T, First, Rest...>;
};
/// \endcond
