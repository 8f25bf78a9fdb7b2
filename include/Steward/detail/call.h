#pragma once

// What Handle's templates are made of. Nothing here is for users.
/// \cond

#include <Steward/detail/callroute.h>
#include <Steward/detail/errors.h>
#include <Steward/detail/signalrelay.h>
#include <Steward/hooks.h>
#include <Steward/result.h>
#include <Steward/worker.h>

#include <QtCore/QPromise>

#include <mutex>
#include <variant>

namespace Steward::Detail {

// One call through a Handle, whatever its types.
class Call
{
public:
    Call() = default;
    virtual ~Call() = default;
    Q_DISABLE_COPY_MOVE(Call)

    // What the function has left to be waited for. The task keeps its own value.
    using Rest = std::variant<std::monostate, QFuture<void>, std::shared_ptr<Task<Error>>>;

    virtual Rest invoke(QObject &worker) = 0;
    // Once its future has finished: keeps its value. False if it has none.
    virtual bool collect() = 0;
    // With success, hands over the value that was kept. Called once.
    virtual void finish(const Error &error) = 0;
    virtual bool isWanted() const = 0;
};

template <class T>
struct Unwrapped
{
    using Type = T;
};

template <class T>
struct Unwrapped<QFuture<T>>
{
    using Type = T;
};

template <class T>
struct Unwrapped<Task<T>>
{
    using Type = T;
};

// In task.h.
template <class T, class Keep>
std::shared_ptr<Task<Error>> taskOfCall(Task<T> task, Keep keep);

// The types of a call of F on a W.
template <class W, class F>
struct CallTypes
{
    using Returned = std::remove_cvref_t<std::invoke_result_t<F &, W &>>;
    using Value = typename Unwrapped<Returned>::Type;
    // An Error that the function gives is the error of the result, not its value.
    using Answer = Result<std::conditional_t<std::is_same_v<Value, Error>, void, Value>>;
};

// Gives a call's answer to a future.
template <class Answer>
class FutureReply
{
public:
    FutureReply() { m_promise.start(); }
    QFuture<Answer> future() { return m_promise.future(); }
    bool isWanted() const { return !m_promise.isCanceled(); }

    void send(Answer answer)
    {
        m_promise.addResult(std::move(answer));
        m_promise.finish();
    }

private:
    QPromise<Answer> m_promise;
};

// Gives a call's answer to a function, on the thread of a receiver. It travels as a queued signal,
// because Qt ends a connection safely whenever its receiver is destroyed.
template <class Answer, class Then>
class ReceiverReply
{
public:
    ReceiverReply(const QObject *receiver, Then then)
    {
        if (!receiver)
            return;
        const auto parcel = std::make_shared<Parcel>(std::move(then));
        m_parcel = parcel;
        const auto deliver = [captured = Captured(parcel)] {
            const std::shared_ptr<Parcel> parcel = captured.copy();
            std::unique_lock lock(parcel->mutex);
            Then function = std::move(parcel->then);
            if (!parcel->answer)
                return lock.unlock(); // before the function is destroyed
            Answer answer = std::move(*parcel->answer);
            lock.unlock();
            std::invoke(function, std::move(answer));
        };
        QObject::connect(m_sender.get(), &QObject::destroyed, receiver, deliver,
                         Qt::QueuedConnection);
    }

    bool isWanted() const { return true; }

    void send(Answer answer)
    {
        if (const std::shared_ptr<Parcel> parcel = m_parcel.lock()) {
            const std::lock_guard lock(parcel->mutex);
            parcel->answer.emplace(std::move(answer));
        }
        m_sender.reset();
    }

private:
    struct Parcel
    {
        explicit Parcel(Then then) : then(std::move(then)) { }
        // Qt orders this after the delivery, but in a way that ThreadSanitizer cannot see.
        ~Parcel() { const std::lock_guard lock(mutex); }

        std::mutex mutex;
        Then then; // mutex
        std::optional<Answer> answer; // mutex
    };

    std::unique_ptr<QObject> m_sender = std::make_unique<QObject>();
    std::weak_ptr<Parcel> m_parcel;
};

template <class W, class F, class Reply>
class TypedCall final : public Call
{
public:
    using Returned = typename CallTypes<W, F>::Returned;
    using Value = typename CallTypes<W, F>::Value;
    using Answer = typename CallTypes<W, F>::Answer;
    static constexpr bool ReturnsFuture = std::is_same_v<Returned, QFuture<Value>>;

    TypedCall(F function, Reply reply) : m_function(std::move(function)), m_reply(std::move(reply))
    {
    }

    Rest invoke(QObject &worker) override
    {
        W &typed = static_cast<W &>(worker);
        if constexpr (ReturnsFuture)
            return QFuture<void>(m_returned.emplace(std::invoke(m_function, typed)));
        else if constexpr (IsTask<Returned>)
            return taskOfCall(std::invoke(m_function, typed), [this](auto &&value) {
                this->keep(std::forward<decltype(value)>(value));
            });
        else if constexpr (std::is_void_v<Value>)
            std::invoke(m_function, typed);
        else
            keep(std::invoke(m_function, typed));
        return {};
    }

    bool collect() override
    {
        if constexpr (ReturnsFuture && !std::is_void_v<Value>) {
            if (m_returned->resultCount() == 0)
                return false;
            if constexpr (std::is_copy_constructible_v<Value>)
                keep(m_returned->result());
            else
                keep(m_returned->takeResult());
        }
        return true;
    }

    void finish(const Error &error) override
    {
        // With an error the function may still be running, and m_answer is not to be touched.
        m_reply.send(error ? Answer{error} : std::move(m_answer));
    }

    bool isWanted() const override { return m_reply.isWanted(); }

private:
    template <class T>
    void keep(T &&value)
    {
        if constexpr (std::is_same_v<Value, Error>)
            m_answer.error = asHavingRun(value);
        else
            m_answer.value.emplace(std::forward<T>(value));
    }

    F m_function;
    Reply m_reply;
    Answer m_answer;
    std::optional<std::conditional_t<ReturnsFuture, Returned, bool>> m_returned;
};

// What the copies of a Handle share.
struct Reach
{
    std::shared_ptr<CallRoute> route;
    std::shared_ptr<SignalRelay> signalRelay;
};

STEWARD_CORE_EXPORT Service callableService(const Reach &reach, const QString &name,
                                            std::function<std::unique_ptr<Worker>()> factory);
STEWARD_CORE_EXPORT Service adoptingService(const Reach &reach, const QString &name,
                                            std::function<std::unique_ptr<QObject>()> factory,
                                            Hooks<QObject> hooks);
STEWARD_CORE_EXPORT void submit(CallRoute &route, std::unique_ptr<Call> call, Duration timeout,
                                SourceLocation place);

template <class R, class T, class... Parameters>
std::function<R(QObject &, Parameters...)> untyped(std::function<R(T &, Parameters...)> hook)
{
    if (!hook)
        return nullptr;
    return [hook = std::move(hook)](QObject &object, Parameters... arguments) {
        return hook(static_cast<T &>(object), arguments...);
    };
}

} // namespace Steward::Detail

/// \endcond
