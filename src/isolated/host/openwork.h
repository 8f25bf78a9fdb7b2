#pragma once

#include "api/remote.h"
#include "isolated/host/downlink.h"

#include <Steward/worker.h>

#include <QFutureWatcher>
#include <QPromise>
#include <QTimer>

#include <unordered_map>

namespace Steward::Isolation {

// The work that one child has been given or has begun, as the host follows it. It is for the
// service's thread, and throws an Error at a message that makes no sense.
class OpenWork
{
public:
    OpenWork(Context context, Worker &standIn, Downlink &downlink);

    void offer(Detail::WorkTicket ticket, Detail::Work &work, qint64 allowedUntil);
    void suspended(Detail::WorkTicket ticket);
    void finished(Detail::WorkTicket ticket, QByteArray answer);
    void unfinished(Detail::WorkTicket ticket, const Error &error, bool isStopping);
    // The child begins no more work until the host has heard of its failure.
    void runHasFailed();
    // The process has ended.
    void end();

    // A task with a time limit, which the Worker has spawned.
    void ownWorkBegan(quint32 number, Duration timeLimit);
    void ownWorkEnded(quint32 number);

    // What the call that is being finished has returned.
    const QByteArray &answer() const { return m_answer; }

private:
    std::shared_ptr<Detail::Work> finish(Detail::WorkTicket ticket, bool isCutShort);
    void watchOffers();
    void watch(Detail::WorkTicket ticket, const QFuture<void> &future);

    const Context m_context;
    Worker &m_standIn;
    Downlink &m_downlink;
    QByteArray m_answer;
    quint32 m_failures = 0;
    quint32 m_failuresTold = 0;
    // A watcher costs more than a quick call, so a call gets one only if it is still open later.
    std::vector<std::pair<Detail::WorkTicket, QFuture<void>>> m_unwatched;
    QTimer m_watchSoon;
    std::unordered_map<Detail::WorkTicket, QFutureWatcher<void>> m_cancellable;
    std::unordered_map<quint32, QPromise<void>> m_ownWork;
};

} // namespace Steward::Isolation
