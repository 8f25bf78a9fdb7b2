#include "runtime/run/putoffstep.h"

#include "runtime/run/callbackscope.h"

#include <QFutureWatcher>

using namespace Qt::StringLiterals;

namespace Steward::Private {

namespace {

// An exception cancels a future just before it finishes. Any other cancelled one may never finish.
bool isOver(const QFuture<Error> &future)
{
    return future.isFinished()
           || (future.isCanceled() && !QFutureInterfaceBase::get(future).hasException());
}

Error resultOf(QFuture<Error> future)
{
    if (future.isFinished())
        future.waitForFinished(); // throws what it holds
    if (future.isCanceled())
        return Error(u"the future was cancelled"_s);
    return future.resultCount() > 0 ? future.result() : Error(u"the future gave no result"_s);
}

} // namespace

void PutOffStep::await(Step step, QObject *scope, const Job &changed)
{
    Q_ASSERT(hasFutures() && !isAwaited() && step != Step::None);
    m_step = step;
    for (const QFuture<Error> &future : m_futures) {
        auto *watcher = new QFutureWatcher<Error>(scope);
        QObject::connect(watcher, &QFutureWatcherBase::finished, watcher, changed);
        QObject::connect(watcher, &QFutureWatcherBase::canceled, watcher, changed);
        watcher->setFuture(future);
    }
}

PutOffStep::Progress PutOffStep::progress(const QString &service) const
{
    const QStringView callback = m_step == Step::Start ? u"startedWhen" : u"stoppedWhen";
    Progress progress;
    for (const QFuture<Error> &future : m_futures) {
        if (!isOver(future))
            progress.isWaiting = true;
        else if (const Error error =
                     callCatching(callback, service, [&] { return resultOf(future); }))
            progress.errors.append(error);
    }
    return progress;
}

void PutOffStep::reset()
{
    m_step = Step::None;
    m_futures.clear();
}

} // namespace Steward::Private
