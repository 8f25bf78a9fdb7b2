#include "isolated/host/openwork.h"

#include "isolated/wire/values.h"

#include <Steward/handle.h>
#include <Steward/task.h>

using namespace Qt::StringLiterals;

namespace Steward::Isolation {

using Detail::Work;
using Detail::WorkTicket;

namespace {

std::shared_ptr<Work> known(std::shared_ptr<Work> work)
{
    return work ? std::move(work) : throw Error(u"that call is not open"_s);
}

Task<> awaitChild(QFuture<void> ended)
{
    co_await ended;
}

} // namespace

OpenWork::OpenWork(Context context, Worker &standIn, Downlink &downlink)
    : m_context(std::move(context)),
      m_standIn(standIn),
      m_downlink(downlink)
{
    m_watchSoon.setSingleShot(true);
    m_watchSoon.setInterval(1);
    m_watchSoon.callOnTimeout(&m_watchSoon, [this] { watchOffers(); });
}

void OpenWork::offer(WorkTicket ticket, Work &work, qint64 allowedUntil)
{
    if (std::exchange(m_failuresTold, m_failures) != m_failures)
        m_downlink.work().send({{Message::Kind::Resume, m_failures}});
    const Detail::Request &request = *work.request();
    m_downlink.work().send(
        {{work.isSetting() ? Message::Kind::Setting : Message::Kind::Call, ticket, request.function,
          0, work.isSetting() ? request.setting : allowedUntil},
         request.arguments});
    if (std::optional<QFuture<void>> future = work.callersFuture()) {
        m_unwatched.emplace_back(ticket, std::move(*future));
        if (!m_watchSoon.isActive())
            m_watchSoon.start();
    }
}

void OpenWork::suspended(WorkTicket ticket)
{
    // The child could not cancel it before. If it has no watcher yet, that will tell.
    if (known(Detail::begunWork(m_context, ticket))->isCancelled() && m_cancellable.erase(ticket))
        m_downlink.work().send({{Message::Kind::CancelCall, ticket}});
}

void OpenWork::watchOffers()
{
    std::erase_if(m_cancellable,
                  [this](const auto &entry) { return !Detail::isOpen(m_context, entry.first); });
    for (const auto &[ticket, future] : std::exchange(m_unwatched, {})) {
        if (!future.isFinished() && Detail::isOpen(m_context, ticket))
            watch(ticket, future);
    }
    Detail::executeWork(m_context);
}

// What is recalled with it is offered afresh at the next look, once for many cancellations.
void OpenWork::watch(WorkTicket ticket, const QFuture<void> &future)
{
    QFutureWatcher<void> &watcher = m_cancellable[ticket];
    QObject::connect(&watcher, &QFutureWatcherBase::canceled, &watcher, [this, ticket] {
        Detail::recallWork(m_context);
        if (Detail::isOpen(m_context, ticket))
            m_downlink.work().send({{Message::Kind::CancelCall, ticket}});
        m_watchSoon.start();
    });
    watcher.setFuture(future);
}

void OpenWork::finished(WorkTicket ticket, QByteArray answer)
{
    const std::shared_ptr<Work> work = finish(ticket, false);
    m_answer = std::move(answer);
    Error unreadable;
    try {
        if (work->isCall())
            work->invoke(&m_standIn);
    } catch (...) {
        unreadable = Error(u"the call ran, but its result is unreadable"_s, whyUnreadable());
    }
    m_answer.clear();
    work->release();
    Work::answer(work, unreadable);
}

void OpenWork::unfinished(WorkTicket ticket, const Error &error, bool isStopping)
{
    if (!error)
        throw Error(u"a call has ended with neither a result nor an error"_s);
    const bool isCancelled = error.kind() == Error::Kind::Cancelled;
    const std::shared_ptr<Work> work = finish(ticket, isCancelled && isStopping);
    if (!work->isCall() && !error.is(Error::Kind::Exception) && !isStopping)
        m_context.warn(u"could not carry out a post"_s, error);
    Work::answer(work, Detail::asHavingRun(error));
}

std::shared_ptr<Work> OpenWork::finish(WorkTicket ticket, bool isCutShort)
{
    m_cancellable.erase(ticket);
    return known(Detail::finishWork(m_context, ticket, isCutShort));
}

void OpenWork::runHasFailed()
{
    ++m_failures;
    Detail::recallWork(m_context);
}

void OpenWork::end()
{
    m_watchSoon.stop();
    m_cancellable.clear();
    const Error lost(Error::Kind::Cancelled,
                     u"the call to '%1' began, but its process ended; its result is unknown"_s.arg(
                         m_context.name()));
    for (const std::shared_ptr<Work> &work : Detail::endDelegation(m_context))
        Work::answer(work, lost);
}

// A task of the host's waits for it, so that the usual rules for work hold.
void OpenWork::ownWorkBegan(quint32 number, Duration timeLimit)
{
    if (m_ownWork.contains(number) || std::ssize(m_ownWork) > MaxWaitingPosts)
        throw Error(u"it has too many tasks"_s);
    QPromise<void> &ended = m_ownWork[number];
    ended.start();
    m_context.spawn(awaitChild(ended.future()), timeLimit);
}

void OpenWork::ownWorkEnded(quint32 number)
{
    if (auto node = m_ownWork.extract(number))
        node.mapped().finish();
}

} // namespace Steward::Isolation
