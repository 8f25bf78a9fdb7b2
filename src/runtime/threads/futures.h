#pragma once

#include <QFuture>
#include <QPromise>

#include <memory>

namespace Steward::Private {

template <class T>
std::shared_ptr<QPromise<T>> startedPromise()
{
    auto promise = std::make_shared<QPromise<T>>();
    promise->start();
    return promise;
}

template <class T>
QFuture<T> finishedFuture(const T &result)
{
    QPromise<T> promise;
    promise.start();
    promise.addResult(result);
    promise.finish();
    return promise.future();
}

} // namespace Steward::Private
