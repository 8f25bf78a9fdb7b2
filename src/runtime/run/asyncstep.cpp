#include "runtime/run/asyncstep.h"

#include "runtime/run/callbackscope.h"

#include <QFutureWatcher>

using namespace Qt::StringLiterals;

namespace Steward::Private {

namespace {

QFuture<void> plain(const AsyncStep::Future &future)
{
    return std::visit([](const auto &typed) { return QFuture<void>(typed); }, future);
}

Error resultOf(const AsyncStep::Future &future)
{
    QFuture<void> any = plain(future);
    if (any.isFinished())
        any.waitForFinished(); // throws what it holds
    if (any.isCanceled())
        return Error(u"the future was cancelled"_s);
    const auto *typed = std::get_if<QFuture<Error>>(&future);
    if (!typed)
        return {};
    return typed->resultCount() > 0 ? typed->result() : Error(u"the future gave no result"_s);
}

} // namespace

// An exception cancels a future just before it finishes. Any other cancelled one may never finish.
bool AsyncStep::isOver(const QFuture<void> &future)
{
    return future.isFinished()
           || (future.isCanceled() && !QFutureInterfaceBase::get(future).hasException());
}

void AsyncStep::await(Step step, QObject *scope, const Closure &changed)
{
    Q_ASSERT(hasFutures() && !isAwaited() && step != Step::None);
    m_step = step;
    for (const Future &future : m_futures) {
        auto *watcher = new QFutureWatcher<void>(scope);
        QObject::connect(watcher, &QFutureWatcherBase::finished, watcher, changed);
        QObject::connect(watcher, &QFutureWatcherBase::canceled, watcher, changed);
        watcher->setFuture(plain(future));
    }
}

AsyncStep::Progress AsyncStep::progress(const QString &service) const
{
    const Callback callback{m_step == Step::Start ? u"startedWhen of" : u"stoppedWhen of"};
    Progress progress;
    for (const Future &future : m_futures) {
        if (!isOver(plain(future)))
            progress.isWaiting = true;
        else if (const Error error =
                     callCatching(callback, service, [&] { return resultOf(future); }))
            progress.errors.append(error);
    }
    return progress;
}

void AsyncStep::reset()
{
    m_step = Step::None;
    m_futures.clear();
}

} // namespace Steward::Private
