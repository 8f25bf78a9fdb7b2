#include "services/process/processrun.h"

#include <QCoreApplication>

using namespace Qt::StringLiterals;
using namespace std::chrono_literals;

namespace Steward {

using Platform::ProcessGroup;

namespace {

constexpr Duration TimeToReap = 1s;
// A process that has left the group may go on writing for ever.
constexpr int MostLastReads = 32;

Duration halfOf(QDeadlineTimer deadline)
{
    return deadline.isForever() ? Duration::max() : Duration(deadline.remainingTime() / 2);
}

} // namespace

ProcessRun::ProcessRun(const Context &context, std::shared_ptr<const Process> description)
    : m_context(context),
      m_description(std::move(description))
{
}

ProcessRun::~ProcessRun()
{
    m_watch.reset();
    disconnectOwnSlots();
}

Error ProcessRun::begin()
{
    setProgram(m_description->program);
    setArguments(m_description->arguments);
    // Before the user's slots, which may wait for the program and see it end.
    connect(this, &QProcess::started, this, [this] {
        if (m_watch)
            return;
        connect(this, &QProcess::finished, this, &ProcessRun::ended);
        m_watch.emplace(m_context, group(), EndWatch::Share::Fifth, [this] { nudge(); });
    });
    return configureAndLaunch(m_description->configure);
}

void ProcessRun::ended()
{
    m_endedInStop = m_stop.has_value();
    if (m_endedInStop)
        nudge();
    else if (hasExitedWithOneOf(m_description->successCodes))
        m_context.complete();
    else if (hasExitedWithOneOf(m_description->permanentCodes))
        m_context.fail(exitError(Error::Kind::Permanent));
    else if (!group().wasKilled())
        m_context.fail(exitError(Error::Kind::Failure));
}

QFuture<Error> ProcessRun::stop(QDeadlineTimer deadline)
{
    m_stop.emplace(halfOf(std::min(deadline, m_context.finalDeadline())));
    m_stop->promise.start();
    QFuture<Error> future = m_stop->promise.future();
    if (m_watch)
        m_watch->restart();
    // A stopped process would neither read nor act on the signal. Continuing it later could hang a
    // program that is already exiting, as a leak checker stops the threads then.
    group().resume();
    continueStop();
    return future;
}

// On any thread.
void ProcessRun::nudge()
{
    if (!m_nudged.exchange(true))
        QCoreApplication::postEvent(this, new QEvent(QEvent::User));
}

void ProcessRun::customEvent(QEvent *)
{
    m_nudged = false;
    continueStop();
}

// Each pump() calls the user's slots, which may run an event loop and so finish the stop.
void ProcessRun::continueStop()
{
    if (m_stop)
        pump();
    if (!m_stop)
        return;

    // The pipe stays open until it is empty, because only then can it be asked what is left.
    if (isInputOpen() && unreadInput() == 0) {
        m_stop->hasClosedInput = true;
        closeWriteChannel();
    }
    m_stop->hasWaitedEnough = m_stop->hasWaitedEnough || !mayEndByItself();
    if (m_stop->hasWaitedEnough && m_description->stopSignal != Process::NoSignal)
        group().askToEnd(m_description->stopSignal);

    // An abandoned run gets no further nudge.
    const bool isLastTry = m_context.isAbandoned() && group().wasKilled();
    if (isLastTry && state() != NotRunning)
        waitForFinished(int(TimeToReap.count()));
    if (state() != NotRunning || !(isLastTry || group().isEmpty()))
        return;
    for (int reads = 0; reads < MostLastReads && pump(); ++reads) { }
    if (m_stop) {
        m_stop->promise.addResult(stopResult());
        m_stop->promise.finish();
        m_stop.reset();
    }
}

bool ProcessRun::mayEndByItself()
{
    SignalDelay &delay = m_stop->delay;
    // If the user has closed the input, any amount of it may still be unread.
    const bool isKnown = isInputOpen() || m_stop->hasClosedInput;
    delay.look(isKnown ? unreadInput() : -1, wasWrittenTo() ? group().processorTime() : 0ns);
    if (!delay.hasTime())
        return false;
    // What a successful script leaves behind, such as the far end of a pipe, is part of its work.
    if (state() == NotRunning)
        return !m_endedInStop && hasExitedWithOneOf(m_description->successCodes);
    return wasWrittenTo() && delay.isProgramBusy();
}

Error ProcessRun::stopResult()
{
    if (group().wasKilled())
        return {Error::Kind::Timeout, u"'%1' did not end in time, and was killed"_s.arg(program())};
    if (!m_endedInStop)
        return {};
    if (!ProcessGroup::isObedient(end(), m_description->stopSignal)
        && !hasExitedWithOneOf(m_description->successCodes)) {
        return exitError(Error::Kind::Failure);
    }
    if (unreadInput() > 0) {
        return Error(u"'%1' ended without reading the last %2 bytes of its input"_s.arg(
            program(), QString::number(unreadInput())));
    }
    return {};
}

Error ProcessRun::exitError(Error::Kind kind) const
{
    const QString how = ProcessGroup::describe(end());
    const QString tail = errorTail();
    return {kind, u"'%1' %2"_s.arg(program(), how), tail.isEmpty() ? Error() : Error(tail)};
}

bool ProcessRun::hasExitedWithOneOf(const QList<int> &codes) const
{
    return ProcessGroup::isExit(end()) && codes.contains(exitCode());
}

} // namespace Steward
