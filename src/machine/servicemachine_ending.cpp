// How a service ends with no run to follow: in a shutdown, or by being detached or switched off.

#include "machine/servicemachine.h"

using namespace Qt::StringLiterals;

namespace Steward::Private {

namespace {

bool awaitsALaunch(ServiceState state)
{
    return state == ServiceState::Pending || state == ServiceState::Backoff
           || state == ServiceState::Waiting;
}

} // namespace

void ServiceMachine::switchOff()
{
    m_info.switchedOff = m_changed = m_urgent = true;
    m_failing = false;
    m_retryAt = Never;
    if (!m_switchOff.isOpen())
        m_switchOff = {};
    m_switchOff.open(endRequestDeadline());
    leave(Next::Stop, Context::CancelReason::SwitchedOff);
    // A stuck run may lie behind Backoff or Failed.
    if (const ServiceState state = m_run ? ServiceState::Stopping : ServiceState::Off;
        isCancelled() && m_info.state != state) {
        setState(state);
    }
    if (!m_run && !isHeld())
        answerSwitchOff();
}

void ServiceMachine::answerSwitchOff()
{
    if (m_switchOff.close())
        m_group.add(Tell::SwitchedOff{id(), m_switchOff.takeResult()});
}

Instant ServiceMachine::endRequestDeadline() const
{
    const bool waitsForDependants = m_run && m_run->cancelled ? m_run->isHeld : isHeld();
    return waitsForDependants ? Never : after(m_group.now.awake, stopTimeout());
}

void ServiceMachine::recordForRequests(const Error &error)
{
    if (m_detaching)
        m_detach.record(error);
    if (m_switchOff.isOpen())
        m_switchOff.record(error);
}

void ServiceMachine::detach()
{
    m_detach.open(endRequestDeadline());
    if (std::exchange(m_detaching, true))
        return;

    m_retryAt = Never;
    if (!isCancelled())
        leave(Next::Stop, Context::CancelReason::Detached);
    else if (awaitsALaunch(m_info.state))
        setState(m_run ? ServiceState::Stopping : ServiceState::Stopped);
    if (!m_run)
        answerSwitchOff();
    endThreadIfDone();
}

void ServiceMachine::drain()
{
    m_retryAt = Never;
    if (awaitsALaunch(m_info.state))
        setState(m_run ? ServiceState::Stopping : ServiceState::Stopped);
    if (m_run) {
        m_run->stopBy = Never; // the shutdown's own deadlines take over
        m_run->leavesFor.reset();
        m_group.add(Do::Drain{runId()});
        if (m_run->stage == Run::Stage::Starting && !m_run->cancelled)
            end(Next::Stop);
    } else {
        answerSwitchOff();
    }
    endThreadIfDone();
}

void ServiceMachine::takeTurn(Instant stopBy, Instant overtakeAt)
{
    m_hasHadTurn = true;
    m_overtakeAt = overtakeAt;
    m_turnEndsAt = withinStopTimeout(stopBy);
    if (m_run)
        m_overrunsAt = withinStopTimeout(Never);
    if (!isCancelled())
        end(Next::Stop);
    advance();
}

void ServiceMachine::overtake()
{
    if (isBusy() && !std::exchange(m_overtaken, true))
        recordTimeout({Error::Kind::Timeout, u"overtaken: did not stop within its turn"_s}, false);
}

Instant ServiceMachine::withinStopTimeout(Instant limit) const
{
    return m_spec.stopTimeout ? std::min(limit, after(m_group.now.awake, *m_spec.stopTimeout))
                              : limit;
}

void ServiceMachine::finish()
{
    announce();
    const auto abandoned = [this] {
        return Error(Error::Kind::Timeout, u"'%1' was abandoned"_s.arg(m_spec.name));
    };
    if (m_detach.close())
        m_group.add(Tell::Detached{id(), abandoned()});
    if (m_switchOff.close())
        m_group.add(Tell::SwitchedOff{id(), abandoned()});
    if (!isBusy())
        return;

    m_group.add(Do::Abandon{id()});
    takeTurn(m_group.now.awake);
    if (!m_run || !m_run->childrenNamed)
        recordTimeout(abandonment(), true);
    setState(ServiceState::Abandoned);
}

void ServiceMachine::childrenStopped(const QList<UnfinishedService> &children)
{
    if (!m_group.isShuttingDown()) {
        for (const UnfinishedService &child : children)
            recordStopError(Error(child.service, child.error));
        return;
    }
    if (m_group.hasStopped())
        return;

    for (const UnfinishedService &unnamed : children) {
        UnfinishedService child = unnamed;
        child.service = m_spec.name + u'/' + child.service;
        m_run->childrenNamed = m_run->childrenNamed || child.abandoned;
        // A stuck child says more than "its parent was overtaken", and takes that entry's place.
        if (child.abandoned && m_timeoutEntry)
            m_group.unfinished[*std::exchange(m_timeoutEntry, std::nullopt)] = child;
        else
            m_group.unfinished.append(child);
    }
}

void ServiceMachine::threadLost()
{
    // The thread cannot wait for dependants, or for a turn.
    m_run->hasLostThread = true;
    cancelIfLeaving();
    if (!m_run->cancelled)
        fail({Error::Kind::Unavailable, u"its borrowed thread has ended"_s});
    if (std::exchange(m_run->isHeld, false) && !m_group.isShuttingDown())
        beginStopTimeout();
    if (m_group.isShuttingDown() && !m_turnEndsAt)
        m_turnEndsAt = std::min(after(m_group.now.awake, stopTimeout()), m_group.abandonAt);
}

void ServiceMachine::threadEnded()
{
    m_thread = Thread::None;
}

void ServiceMachine::recordTimeout(const Error &error, bool abandoned)
{
    if (!m_timeoutEntry) {
        m_timeoutEntry = m_group.unfinished.size();
        m_group.unfinished.emplaceBack();
    }
    m_group.unfinished[*m_timeoutEntry] = {m_spec.name, abandoned, error};
    m_info.stopError = error;
    m_changed = m_urgent = true;
    if (m_run)
        m_run->endedBadly = true;
    m_group.tell(Tell::Trouble{id(), m_spec.name, error});
}

void ServiceMachine::dropUnreachableCalls()
{
    const qsizetype count = m_waitingCalls + m_expiredCalls;
    if (count == 0 || prospect() != Prospect::None)
        return;
    const bool runMayTakeThem = m_run && m_run->stage < Run::Stage::Stopped && !m_run->writtenOff
                                && m_info.state != ServiceState::Abandoned;
    if (runMayTakeThem)
        return;

    m_waitingCalls = m_expiredCalls = 0;
    const Error lost(Error::Kind::Unavailable,
                     count == 1 ? u"1 call never ran"_s : u"%1 calls never ran"_s.arg(count));
    if (m_group.isShuttingDown())
        m_group.unfinished.append({m_spec.name, false, lost});
    recordForRequests(lost);
    m_group.add(Do::DropCalls{id()});
    m_group.tell(Tell::Trouble{id(), m_spec.name, lost});
}

void ServiceMachine::endThreadIfDone()
{
    if (m_run || m_thread != Thread::Kept || !(m_detaching || m_group.isShuttingDown()))
        return;
    if (m_group.endsThreadsLast && !m_detaching) {
        m_threadOutlastsTurn = true;
        return;
    }
    m_thread = Thread::Ending;
    m_group.add(Do::EndThread{id()});
}

} // namespace Steward::Private
