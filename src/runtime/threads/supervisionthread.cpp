#include "runtime/threads/supervisionthread.h"

#include "runtime/threads/realtime.h"

#include <atomic>

using namespace Qt::StringLiterals;

namespace Steward::Private {

namespace {
std::atomic<bool> areSignalsHeld = false;
}

SupervisionThread::~SupervisionThread()
{
    releaseSignals();
    if (!m_thread)
        return;
    mailbox()->post([this, end = m_thread->ending({})] {
        m_timer.reset();
        end();
    });
}

Error SupervisionThread::start(bool handleSignals)
{
    if (Error refusal = handleSignals ? takeSignals() : Error())
        return refusal;
    Error refusal;
    LoopThread::startAll({u"Steward"_s}, [&](LoopThread::Attempt attempt) {
        m_thread = std::move(attempt.thread);
        refusal = attempt.refusal;
    });
    return refusal;
}

Error SupervisionThread::takeSignals()
{
    if (areSignalsHeld.exchange(true)) {
        return {Error::Kind::InvalidState,
                u"handleSignals: another controller has taken the signals; set it on one alone, "
                u"and stop the others through parentToken"_s};
    }
    m_holdsSignals = true;
    const Error failure = m_trap.take();
    return failure ? Error(failure.kind(), u"handleSignals: "_s + failure.message()) : Error();
}

void SupervisionThread::releaseSignals()
{
    if (!std::exchange(m_holdsSignals, false))
        return;
    m_trap.release();
    areSignalsHeld = false;
}

void SupervisionThread::assign(Closure onTimeout, std::function<void(int)> onSignal)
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
