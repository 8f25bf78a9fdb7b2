#pragma once

// Futures that a test finishes, and ways to read one without hanging.

#include "services.h"

#include <Steward/Result>

#include <QPromise>

namespace Testing {

/// A started promise whose copies share one future.
template <class T>
class Promise
{
public:
    Promise() { m_promise->start(); }

    QFuture<T> future() const { return m_promise->future(); }

    template <class... Value>
    void fulfil(Value... value) const
    {
        (m_promise->addResult(std::move(value)), ...);
        m_promise->finish();
    }

    void cancel() const
    {
        future().cancel();
        m_promise->finish();
    }

    /// Ends the future with `std::runtime_error("boom")`.
    void raise() const
    {
        m_promise->setException(std::make_exception_ptr(std::runtime_error("boom")));
        m_promise->finish();
    }

private:
    std::shared_ptr<QPromise<T>> m_promise = std::make_shared<QPromise<T>>();
};

/// Waits for \a future without delivering events. A future that gives nothing reads as an error.
template <class T>
T resultOf(QFuture<T> future)
{
    if (blockUntil([&] { return future.isFinished(); }) && future.resultCount() > 0) {
        if constexpr (std::is_copy_constructible_v<T>)
            return future.result();
        else
            return future.takeResult();
    }
    const Error missing("the future gave no result");
    if constexpr (std::is_same_v<T, Error>)
        return missing;
    else
        return {.error = missing};
}

/// The kind of error that a call came to.
template <class T>
Error::Kind kindOf(const QFuture<Result<T>> &call)
{
    return resultOf(call).error.kind();
}

} // namespace Testing
