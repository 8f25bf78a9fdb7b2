#pragma once

// What Handle's templates are made of. Nothing here is for users.
/// \cond

#include <Steward/detail/errors.h>
#include <Steward/detail/signalrelay.h>
#include <Steward/detail/work.h>
#include <Steward/hooks.h>
#include <Steward/mirror.h>
#include <Steward/result.h>
#include <Steward/worker.h>

#include <QtCore/QPromise>

namespace Steward::Detail {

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
    bool isCancelled() const { return m_promise.isCanceled(); }

    void send(const std::shared_ptr<Work> &, Answer answer, bool /*hasRun*/)
    {
        m_promise.addResult(std::move(answer));
        m_promise.finish();
    }

private:
    QPromise<Answer> m_promise;
};

// Gives a call's answer to a function, on the thread of a receiver.
template <class Answer, class Then>
class ReceiverReply final : public Delivery
{
public:
    ReceiverReply(std::shared_ptr<Channel> channel, Then then)
        : m_channel(std::move(channel)),
          m_then(std::move(then))
    {
    }

    void send(const std::shared_ptr<Work> &work, Answer answer, bool /*hasRun*/)
    {
        m_answer = std::move(answer);
        if (m_channel)
            Detail::send(std::move(m_channel), std::shared_ptr<Delivery>(work, this));
    }

    void deliver(void *) override
    {
        Then then = std::move(*m_then);
        m_then.reset();
        std::invoke(then, std::move(m_answer));
    }

private:
    std::shared_ptr<Channel> m_channel;
    std::optional<Then> m_then;
    Answer m_answer;
};

// Nobody waits for a post, so its own error is logged. Any other is told where it arises.
struct LoggedReply
{
    template <class Answer>
    void send(const std::shared_ptr<Work> &, const Answer &answer, bool hasRun) const
    {
        if (hasRun && answer.error)
            Context::current().warn(QStringLiteral("could not carry out a post"), answer.error);
    }
};

template <class W, class F, class Reply>
class TypedCall final : public Work
{
public:
    using Returned = typename CallTypes<W, F>::Returned;
    using Value = typename CallTypes<W, F>::Value;
    using Answer = typename CallTypes<W, F>::Answer;
    static constexpr bool ReturnsFuture = std::is_same_v<Returned, QFuture<Value>>;
    static constexpr bool RepliesToFuture = std::is_same_v<Reply, FutureReply<Answer>>;

    template <class... ForReply>
    TypedCall(const Terms &terms, F &&function, ForReply &&...forReply)
        : Work(terms),
          m_function(std::move(function)),
          m_reply(std::forward<ForReply>(forReply)...)
    {
    }

    Reply &reply() { return m_reply; }

    Rest invoke(QObject *worker) override
    {
        W &typed = static_cast<W &>(*worker);
        if constexpr (ReturnsFuture)
            return QFuture<void>(m_returned.emplace(std::invoke(*m_function, typed)));
        else if constexpr (IsTask<Returned>)
            return taskOfCall(std::invoke(*m_function, typed), [this](auto &&value) {
                this->keep(std::forward<decltype(value)>(value));
            });
        else if constexpr (std::is_void_v<Value>)
            std::invoke(*m_function, typed);
        else
            keep(std::invoke(*m_function, typed));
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

    void release() override { m_function.reset(); }

    const Request *request() const override
    {
        if constexpr (std::is_base_of_v<Request, F>)
            return &*m_function;
        else
            return nullptr;
    }

    bool isCancelled() const override
    {
        if constexpr (RepliesToFuture)
            return m_reply.isCancelled();
        else
            return false;
    }

    std::optional<QFuture<void>> callersFuture() override
    {
        if constexpr (RepliesToFuture)
            return QFuture<void>(m_reply.future());
        else
            return std::nullopt;
    }

private:
    void send(const std::shared_ptr<Work> &self, const Error &error) override
    {
        // With an error the function may still be running, and m_answer is not to be touched.
        m_reply.send(self, error ? Answer{error} : std::move(m_answer), !error);
    }

    template <class T>
    void keep(T &&value)
    {
        if constexpr (!std::is_same_v<Value, Error>)
            m_answer.value.emplace(std::forward<T>(value));
        else if (value)
            m_answer.error = asHavingRun(value);
    }

    std::optional<F> m_function;
    Reply m_reply;
    Answer m_answer;
    std::optional<std::conditional_t<ReturnsFuture, Returned, bool>> m_returned;
};

// The latest value that was given to one setter.
class Setting
{
public:
    Setting() = default;
    virtual ~Setting() = default;
    Q_DISABLE_COPY_MOVE(Setting)

    virtual const void *setter() const = 0;
    virtual const std::type_info &setterType() const = 0;
    virtual bool hasSameSetter(const Setting &other) const = 0;
    virtual Error applyTo(QObject &worker) const = 0;
    virtual const Request *request() const { return nullptr; }
};

template <class W, class Setter, class T>
class TypedSetting final : public Setting
{
public:
    TypedSetting(Setter setter, T value)
        : m_setter(std::move(setter)),
          m_value(std::move(value)) { }

    const void *setter() const override { return &m_setter; }
    const std::type_info &setterType() const override { return typeid(Setter); }

    bool hasSameSetter(const Setting &other) const override
    {
        if (other.setterType() != setterType())
            return false;
        if constexpr (std::is_class_v<Setter>)
            return true;
        else
            return *static_cast<const Setter *>(other.setter()) == m_setter;
    }

    Error applyTo(QObject &worker) const override
    {
        using Returned = std::invoke_result_t<const Setter &, W &, const T &>;
        if constexpr (std::is_same_v<Returned, Error>)
            return std::invoke(m_setter, static_cast<W &>(worker), m_value);
        else
            std::invoke(m_setter, static_cast<W &>(worker), m_value);
        return {};
    }

private:
    const Setter m_setter;
    const T m_value;
};

class Settings;

// What the copies of a Handle share.
struct Reach
{
    std::shared_ptr<CallRoute> route;
    std::shared_ptr<SignalRelay> signalRelay;
    std::shared_ptr<Settings> settings;
};

// Handle::connect(), for a Worker whose signals `Taps` can reach.
template <class W, class Taps, class Signal, class Receiver, class Slot>
QMetaObject::Connection hearSignal(const Reach &reach, Signal signal, Receiver *receiver, Slot slot)
{
    using Traits = SignalTraits<Signal>;
    if constexpr (!std::is_base_of_v<typename Traits::Sender, W>) {
        static_assert(!sizeof(Signal), "Steward::Handle<W>::connect() wants a signal of W");
    } else if constexpr (std::is_member_function_pointer_v<Slot>) {
        return hearSignal<W, Taps>(reach, signal, receiver, std::bind_front(slot, receiver));
    } else {
        using Arguments = typename Traits::Arguments;
        constexpr auto accepted = decltype(acceptedArguments<Slot, Arguments>(
            std::make_index_sequence<std::tuple_size_v<Arguments>>()))();
        if constexpr (std::is_void_v<typename decltype(accepted)::type>) {
            static_assert(!sizeof(Slot), "Steward::Handle<W>::connect() wants a slot that "
                                         "takes the signal's arguments, or the first of them");
        } else {
            refuseCoroutine<Slot>(accepted);
            return listen(*reach.signalRelay, *reach.route, receiver,
                          std::make_shared<Slot>(std::move(slot)),
                          Taps::template of<W, Slot>(signal, accepted));
        }
    }
}

STEWARD_CORE_EXPORT Reach makeReach();
STEWARD_CORE_EXPORT void set(const Reach &reach, std::shared_ptr<const Setting> setting);

STEWARD_CORE_EXPORT Service callableService(const Reach &reach, const QString &name,
                                            std::function<std::unique_ptr<Worker>()> factory);
STEWARD_CORE_EXPORT Service adoptingService(const Reach &reach, const QString &name,
                                            std::function<std::unique_ptr<QObject>()> factory,
                                            Hooks<QObject> hooks);

} // namespace Steward::Detail

/// \endcond
