#include "runtime/threads/supervisionthread.h"

#include "runtime/threads/realtime.h"

using namespace Qt::StringLiterals;

namespace Steward::Private {

SupervisionThread::~SupervisionThread()
{
    if (!m_thread)
        return;
    mailbox()->post([this, end = m_thread->ending({})] {
        m_timer.reset();
        end();
    });
}

Error SupervisionThread::start(bool handleSignals)
{
    if (Error refusal = handleSignals ? m_trap.take() : Error())
        return refusal;
    Error refusal;
    LoopThread::startAll({u"Steward"_s}, [&](LoopThread::Attempt attempt) {
        m_thread = std::move(attempt.thread);
        refusal = attempt.refusal;
    });
    return refusal;
}

void SupervisionThread::assign(Job onTimeout, std::function<void(int)> onSignal)
{
    mailbox()->post([this, onTimeout = std::move(onTimeout), onSignal = std::move(onSignal)] {
        m_timer = std::make_unique<QTimer>();
        m_timer->setSingleShot(true);
        m_timer->setTimerType(Qt::PreciseTimer);
        m_timer->callOnTimeout(m_timer.get(), onTimeout);
        m_trap.watch(m_timer.get(), onSignal);
    });
}

void SupervisionThread::wakeAt(Instant instant)
{
    if (instant == Never)
        m_timer->stop();
    else
        m_timer->start(intervalUntil(instant));
}

} // namespace Steward::Private
