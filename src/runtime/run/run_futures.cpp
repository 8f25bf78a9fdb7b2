// A start or stop whose result is put off until futures finish.

#include "runtime/run/run_p.h"

#include <QCoreApplication>
#include <QFutureWatcher>
#include <QPointer>

using namespace Qt::StringLiterals;

namespace Steward::Private {

namespace {

Error resultOf(QFuture<Error> future)
{
    // Throws what the future holds. A cancelled one may never finish, and is not waited for.
    if (future.isFinished())
        future.waitForFinished();
    if (future.isCanceled())
        return Error(u"the future was cancelled"_s);
    return future.resultCount() > 0 ? future.result() : Error(u"the future gave no result"_s);
}

} // namespace

bool Run::putOff(Step step, const QFuture<Error> &future)
{
    if (!Callback::isIn(*this, step))
        return false;
    m_futures.push_back(future);
    return true;
}

void Run::awaitFutures(Step step)
{
    m_putOffStep = step;
    m_isPutOff = true;
    for (const QFuture<Error> &future : m_futures) {
        auto *watcher = new QFutureWatcher<Error>(scope());
        const auto check = [self = shared_from_this()] { self->checkFutures(); };
        // Through the mailbox, so that `run` does not begin inside the watcher's own event.
        const auto onChange = [this, check] { m_mailbox->post(check); };
        QObject::connect(watcher, &QFutureWatcherBase::finished, watcher, onChange);
        QObject::connect(watcher, &QFutureWatcherBase::canceled, watcher, onChange);
        watcher->setFuture(future);
    }
    checkFutures();
}

void Run::checkFutures()
{
    if (m_putOffStep == Step::None)
        return;
    if (m_depth > 0) {
        inTurn([self = shared_from_this()] { self->checkFutures(); });
        return;
    }

    const bool isStart = m_putOffStep == Step::Start;
    Error error;
    QList<Error> furtherErrors;
    bool waiting = false;
    for (const QFuture<Error> &future : m_futures) {
        // An exception cancels a future just before it finishes.
        const bool isOver =
            future.isFinished()
            || (future.isCanceled() && !QFutureInterfaceBase::get(future).hasException());
        const Error result = !isOver ? Error()
                                     : callCatching(isStart ? u"startedWhen" : u"stoppedWhen",
                                                    m_name, [&] { return resultOf(future); });
        if (!error)
            error = result;
        else if (result)
            furtherErrors.append(result);
        waiting = waiting || !isOver;
    }

    // A failed start is over at once; a stop waits for all that it began.
    if (waiting && !(isStart && error)) {
        if (isStart && cancelReason() != Context::CancelReason::NotCancelled)
            error = Error(Error::Kind::Cancelled, u"cancelled while starting"_s);
        else if (m_threadLost)
            error = Error(Error::Kind::Unavailable, u"its borrowed thread ended before its stop"_s);
        else if (!m_waitsAreEnded)
            return;
    }
    for (const Error &further : std::as_const(furtherErrors))
        warn(u"has a further error"_s, further);

    m_putOffStep = Step::None;
    m_isPutOff = false;
    if (isStart)
        finishStart(error);
    else
        finishStop(error);
}

// With no event loop at work, what is queued to the run's own objects is delivered by hand.
void Run::deliverQueuedCalls()
{
    if (!isOnThread() || !m_scope)
        return;
    QList<QPointer<QObject>> objects{m_scope};
    const QList<QObject *> descendants = m_scope->findChildren<QObject *>();
    for (QObject *descendant : descendants)
        objects.append(descendant);

    const Callback slotsOfTheRun(*this, Step::None);
    for (const QPointer<QObject> &object : std::as_const(objects)) {
        if (object)
            QCoreApplication::sendPostedEvents(object);
    }
}

} // namespace Steward::Private
