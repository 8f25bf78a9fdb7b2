#include "isolated/host/openwork.h"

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
}

void OpenWork::offer(WorkTicket ticket, const Work &work, qint64 allowedUntil)
{
    if (std::exchange(m_failuresTold, m_failures) != m_failures)
        m_downlink.work().send({{Message::Kind::Resume, m_failures}});
    const Detail::Request &request = *work.request();
    m_downlink.work().send(
        {{work.isSetting() ? Message::Kind::Setting : Message::Kind::Call, ticket, request.function,
          0, work.isSetting() ? request.setting : allowedUntil},
         request.arguments});
}

void OpenWork::suspended(WorkTicket ticket)
{
    const std::optional<QFuture<void>> future =
        known(Detail::begunWork(m_context, ticket))->callersFuture();
    if (!future || m_cancellable.contains(ticket))
        return;
    QFutureWatcher<void> &watcher = m_cancellable[ticket];
    QObject::connect(&watcher, &QFutureWatcherBase::canceled, &watcher, [this, ticket] {
        m_downlink.work().send({{Message::Kind::CancelCall, ticket}});
    });
    watcher.setFuture(*future);
}

void OpenWork::finished(WorkTicket ticket, QByteArray answer)
{
    const std::shared_ptr<Work> work = finish(ticket, false);
    m_answer = std::move(answer);
    try {
        if (work->isCall())
            work->invoke(&m_standIn);
    } catch (...) {
        Work::answer(work,
                     {Error::Kind::Cancelled, u"the call ran, but its result was unreadable"_s});
        throw;
    }
    m_answer.clear();
    work->release();
    Work::answer(work, {});
}

void OpenWork::unfinished(WorkTicket ticket, const Error &error, bool isStopping)
{
    if (!error)
        throw Error(u"a call has ended with neither a result nor an error"_s);
    const bool isCancelled = error.kind() == Error::Kind::Cancelled;
    const std::shared_ptr<Work> work = finish(ticket, isCancelled && isStopping);
    if (!work->isCall() && isCancelled && !isStopping)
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
