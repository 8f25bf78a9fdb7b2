#pragma once

// What a Task is made of. Nothing here is for users.
/// \cond

#include <Steward/context.h>

#include <QtCore/QPointer>

#include <coroutine>
#include <optional>

namespace Steward::Detail {

// What ends an awaited task ahead of time.
struct Limit
{
    enum class Kind { OwnerIsGone, FutureIsOver, FutureIsCancelled };

    Kind kind;
    QPointer<const QObject> owner{};
    std::optional<QFuture<void>> future{};
};

// Resumes the frames of one task, and of the tasks that it awaits.
//
// A frame never resumes another directly. Without optimisation, a loop of awaits that finish at
// once would then overflow the stack.
class Resumer
{
public:
    virtual void resumeNext(std::coroutine_handle<> frame) = 0;
    virtual void resumeWhenOver(const QFuture<void> &future, std::coroutine_handle<> frame) = 0;
    // Until lift(): if the limit is reached, `frame` is destroyed and set to null, and `awaiting`
    // is resumed.
    virtual void impose(Limit limit, std::coroutine_handle<> &frame,
                        std::coroutine_handle<> awaiting) = 0;
    virtual void lift(const std::coroutine_handle<> &frame) = 0;

protected:
    ~Resumer() = default;
};

// Thrown by co_await.
struct FutureCancelled : Error
{
    using Error::Error;
};

// The same, for a task that has reached its Limit.
struct TaskEnded : FutureCancelled
{
    using FutureCancelled::FutureCancelled;
};

STEWARD_CORE_EXPORT bool isOver(const QFuture<void> &future);
// For a future that is over: throws what it holds, or FutureCancelled.
STEWARD_CORE_EXPORT void throwUnlessFulfilled(QFuture<void> future, bool needsResult);

template <class T>
struct FutureAwaiter
{
    QFuture<T> future;
    Resumer *resumer;

    bool await_ready() const { return future.isFinished(); }
    void await_suspend(std::coroutine_handle<> frame) const
    {
        resumer->resumeWhenOver(QFuture<void>(future), frame);
    }
    T await_resume()
    {
        throwUnlessFulfilled(QFuture<void>(future), !std::is_void_v<T>);
        if constexpr (std::is_copy_constructible_v<T>)
            return future.result();
        else if constexpr (!std::is_void_v<T>)
            return future.takeResult();
    }
};

template <class T>
class Promise;

template <class T>
struct LimitedTask
{
    Task<T> task;
    Limit limit;
};

// Owns the awaited task, whose frame is thereby destroyed with that of the task that awaits it.
template <class T>
struct TaskAwaiter
{
    Task<T> task;
    Resumer *resumer;
    const Limit *limit = nullptr;

    bool await_ready() const { return false; }
    void await_suspend(std::coroutine_handle<> frame)
    {
        Promise<T>::begin(task, *resumer, frame, limit);
    }
    T await_resume() { return Promise<T>::takeResult(task, *resumer); }
};

class PromiseBase
{
public:
    struct Finish : std::suspend_always
    {
        PromiseBase *promise;
        void await_suspend(std::coroutine_handle<>) const noexcept
        {
            promise->m_resumer->resumeNext(promise->m_awaiting);
        }
    };

    std::suspend_always initial_suspend() const noexcept { return {}; }
    Finish final_suspend() noexcept { return {{}, this}; }
    void unhandled_exception() noexcept { m_exception = std::current_exception(); }

    template <class T>
    FutureAwaiter<T> await_transform(QFuture<T> future) const
    {
        return {std::move(future), m_resumer};
    }

    template <class T>
    TaskAwaiter<T> await_transform(Task<T> task) const
    {
        return {std::move(task), m_resumer};
    }

    template <class T>
    TaskAwaiter<T> await_transform(LimitedTask<T> &limited) const
    {
        return {std::move(limited.task), m_resumer, &limited.limit};
    }

    template <class Other>
    std::suspend_never await_transform(const Other &) const
    {
        static_assert(!sizeof(Other),
                      "co_await in a Steward::Task wants a QFuture or another Task; "
                      "for a signal, use QtFuture::connect()");
        return {};
    }

protected:
    Resumer *m_resumer = nullptr;
    std::coroutine_handle<> m_awaiting;
    std::exception_ptr m_exception;
    std::optional<QPointer<const QObject>> m_owner; // of which it is a member function
};

template <class T>
class Returns : public PromiseBase
{
public:
    void return_value(T value) { m_value.emplace(std::move(value)); }

protected:
    std::optional<T> m_value;
};

template <>
class Returns<void> : public PromiseBase
{
public:
    void return_void() const { }
};

[[noreturn]] STEWARD_CORE_EXPORT void throwMisuse(QStringView what);
[[noreturn]] STEWARD_CORE_EXPORT void throwTaskEnded();

template <class T>
class Promise : public Returns<T>
{
public:
    Task<T> get_return_object()
    {
        return taskOf(std::coroutine_handle<Promise>::from_promise(*this));
    }

    // `awaiting` is resumed once the task has finished.
    static void begin(Task<T> &task, Resumer &resumer, std::coroutine_handle<> awaiting,
                      const Limit *limit = nullptr)
    {
        if (!task.m_frame)
            throwMisuse(u"a Task can be begun only once");
        task.m_promise->m_resumer = &resumer;
        task.m_promise->m_awaiting = awaiting;
        if (limit)
            resumer.impose(*limit, task.m_frame, awaiting);
        if (const auto &owner = task.m_promise->m_owner)
            resumer.impose({Limit::Kind::OwnerIsGone, *owner}, task.m_frame, awaiting);
        resumer.resumeNext(task.m_frame);
    }

    static T takeResult(Task<T> &task, Resumer &resumer)
    {
        if (!task.m_frame)
            throwTaskEnded();
        resumer.lift(task.m_frame);
        Promise &self = *task.m_promise;
        if (self.m_exception)
            std::rethrow_exception(self.m_exception);
        if constexpr (!std::is_void_v<T>) {
            if (!self.m_value) // g++ does not warn of that
                throwMisuse(u"a Task ended without co_return");
            return std::move(*self.m_value);
        }
    }

protected:
    Task<T> taskOf(std::coroutine_handle<> frame) { return Task<T>(frame, this); }
};

template <class T>
concept CompleteClass = std::is_class_v<T> &&(sizeof(T) > 0);

// Whether a coroutine with these parameters is the call operator of a lambda that captures.
template <class Closure, class... Parameters>
concept CapturingLambda =
    CompleteClass<Closure> && !std::is_empty_v<
        Closure> && std::is_invocable_v<Closure &, Parameters...> && !std::is_polymorphic_v<Closure> && !std::is_move_assignable_v<std::remove_const_t<Closure>> && !std::is_default_constructible_v<std::remove_const_t<Closure>>;

// For a coroutine whose first parameter is a reference, as a lambda's own object is. The check is
// in a function, because g++ chooses the promise before it has seen all of the captures.
template <class T, class First, class... Rest>
struct CheckedPromise : Promise<T>
{
    CheckedPromise() = default;

    template <class Object, class... Others>
    requires std::is_convertible_v < std::remove_reference_t<Object>
    *, const QObject * > //
           explicit CheckedPromise(Object &object, const Others &...)
    {
        this->m_owner.emplace(&object);
    }

    Task<T> get_return_object()
    {
        static_assert(
            !CapturingLambda<First, Rest...>,
            "a lambda that captures cannot be a Steward::Task, as its captures would dangle; "
            "use a member function or parameters, or let the lambda return another's Task");
        return this->taskOf(std::coroutine_handle<CheckedPromise>::from_promise(*this));
    }
};

enum class TaskRole { Spawned, Start, Stop };

STEWARD_CORE_EXPORT void launch(const Context &context, TaskRole role, Task<Error> task,
                                SourceLocation place);
STEWARD_CORE_EXPORT void launchWork(const Context &context, Task<Error> task, Duration timeLimit,
                                    SourceLocation place);

} // namespace Steward::Detail

/// \endcond
