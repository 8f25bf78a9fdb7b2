#pragma once

// What Handle's templates are made of. Nothing here is for users.
/// \cond

#include <Steward/result.h>
#include <Steward/worker.h>

#include <QtCore/QPromise>

namespace Steward::Detail {

// One call through a Handle, whatever its types.
class Call
{
public:
    Call() = default;
    virtual ~Call() = default;
    Q_DISABLE_COPY_MOVE(Call)

    // Calls the function, and gives its future if it returned one.
    virtual std::optional<QFuture<void>> invoke(Worker &worker) = 0;
    // Once that future has finished: keeps its value. False if it has none.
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

template <class W, class F>
class TypedCall final : public Call
{
public:
    using Returned = std::remove_cvref_t<std::invoke_result_t<F &, W &>>;
    using Value = typename Unwrapped<Returned>::Type;
    static constexpr bool ReturnsFuture = !std::is_same_v<Returned, Value>;

    explicit TypedCall(F function) : m_function(std::move(function)) { m_promise.start(); }
    QFuture<Result<Value>> future() { return m_promise.future(); }

    std::optional<QFuture<void>> invoke(Worker &worker) override
    {
        W &typed = static_cast<W &>(worker);
        if constexpr (ReturnsFuture)
            return QFuture<void>(m_returned.emplace(std::invoke(m_function, typed)));
        else if constexpr (std::is_void_v<Value>)
            std::invoke(m_function, typed);
        else
            m_result.value.emplace(std::invoke(m_function, typed));
        return std::nullopt;
    }

    bool collect() override
    {
        if constexpr (ReturnsFuture && !std::is_void_v<Value>) {
            if (m_returned->resultCount() == 0)
                return false;
            if constexpr (std::is_copy_constructible_v<Value>)
                m_result.value.emplace(m_returned->result());
            else
                m_result.value.emplace(m_returned->takeResult());
        }
        return true;
    }

    void finish(const Error &error) override
    {
        // With an error the function may still be running, and m_result is not to be touched.
        m_promise.addResult(error ? Result<Value>{error} : std::move(m_result));
        m_promise.finish();
    }

    bool isWanted() const override { return !m_promise.isCanceled(); }

private:
    F m_function;
    QPromise<Result<Value>> m_promise;
    Result<Value> m_result;
    std::optional<std::conditional_t<ReturnsFuture, Returned, bool>> m_returned;
};

// The calls that wait for whichever Worker is live.
class CallQueue;

STEWARD_CORE_EXPORT std::shared_ptr<CallQueue> makeCallQueue();
STEWARD_CORE_EXPORT Service callableService(const std::shared_ptr<CallQueue> &queue,
                                            const QString &name,
                                            std::function<std::unique_ptr<Worker>()> factory);
STEWARD_CORE_EXPORT void submit(CallQueue &queue, std::unique_ptr<Call> call, Duration timeout);

} // namespace Steward::Detail

/// \endcond
