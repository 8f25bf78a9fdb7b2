#include "machine/probe.h"

using namespace Qt::StringLiterals;

namespace Steward::Private {

namespace {
constexpr Duration EagerInterval{50};
}

Probe::Probe(Duration interval, Duration timeout, Role role)
    : m_interval(interval),
      m_timeout(timeout),
      m_eager(role.gatesReadiness),
      m_costsNothing(role.costsNothing)
{
}

Probe::Step Probe::begin(const Group &group)
{
    m_nextPoll = after(group.now.schedule, m_interval);
    return poll(group, true);
}

Probe::Step Probe::tick(const Group &group, const std::optional<Occupation> &ahead)
{
    Step step;
    if (isOutOfTime(group)) {
        m_owedTicket = NoTicket;
        m_isBusy = ahead && waitBehind(*ahead, group.now);
        if (!m_isBusy) {
            m_answerBy = Never;
            m_delay = ahead ? u"; "_s + ahead->description() : QString();
            m_overdue = step.timedOut = true;
            reportOverdue(step, m_counts);
        }
    }

    if (group.now.schedule >= m_nextPoll) {
        m_nextPoll = after(group.now.schedule, m_interval);
        if (!m_inFlight)
            return poll(group, true);
        if (m_overdue)
            reportOverdue(step, true);
        m_counts = true; // an extra poll in flight stands in for this one
        m_isDue = true;
    } else if (group.now.schedule >= m_nextExtraPoll) {
        m_nextExtraPoll = Never;
        if (!m_inFlight)
            return poll(group, false);
    }
    return step;
}

// Returns whether that gives it more time. Once the work is over, it gets one timeout of its own.
bool Probe::waitBehind(const Occupation &ahead, const Now &now)
{
    const bool wasBehindWork = std::exchange(m_isBehindWork, ahead.allowedUntil > now.awake);
    m_answerBy = after(now.awake, m_timeout);
    if (!m_isBehindWork)
        return wasBehindWork && ahead.allowedUntil == Instant();
    m_answerBy = std::min(m_answerBy, ahead.allowedUntil);
    m_delay = u"busy with "_s + ahead.what;
    m_timedOut = false;
    return true;
}

Probe::Step Probe::answer(const Group &group, const CheckResult &result)
{
    // A late answer is dropped, or a probe that is always too slow would keep resetting the count.
    const bool onTime = !std::exchange(m_overdue, false);
    const bool counts = m_counts;
    const bool repeats = !onTime && (m_costsNothing || !m_isRepeat);
    m_inFlight = m_isBusy = false;
    m_answerBy = Never;
    if (m_halted)
        return {};

    if (onTime) {
        m_answer = result;
        m_timedOut = false;
        m_eager = m_eager && result.health == Health::Unhealthy;
    }
    if (!m_eager)
        m_nextExtraPoll = Never;
    else if (m_nextExtraPoll == Never)
        m_nextExtraPoll = after(group.now.schedule, EagerInterval);
    if (m_owedTicket <= m_ticketAtPoll)
        m_owedTicket = group.latestTicket > m_ticketAtPoll ? m_ticketAtPoll + 1 : NoTicket;

    const bool owesRefresh = m_owedTicket != NoTicket;
    Step step = owesRefresh || m_pollAgain || repeats ? poll(group, owesRefresh) : Step();
    m_isRepeat = repeats;
    m_isDue = !repeats || owesRefresh;
    step.hasResult = onTime;
    step.counts = counts;
    return step;
}

Probe::Step Probe::refresh(const Group &group)
{
    if (m_halted || m_overdue || m_isBusy)
        return {};
    m_owedTicket = std::min(m_owedTicket, group.latestTicket);
    return m_inFlight ? Step() : poll(group, true);
}

Probe::Step Probe::pollExtra(const Group &group)
{
    if (m_halted)
        return {};
    m_pollAgain = true;
    return m_inFlight ? Step() : poll(group, false);
}

void Probe::extend(const Group &group)
{
    if (m_answerBy == Never && !m_overdue)
        return;
    m_answerBy = after(group.now.awake, m_timeout);
    m_overdue = m_timedOut = m_isBusy = false;
}

std::optional<CheckResult> Probe::result() const
{
    if (m_timedOut) {
        return CheckResult(Health::Unhealthy,
                           u"timed out: no answer within %1 ms"_s.arg(m_timeout.count()) + m_delay);
    }
    const bool wasUnhealthy = m_answer && m_answer->health == Health::Unhealthy;
    return m_isBusy && !wasUnhealthy ? CheckResult(Health::Degraded, m_delay) : m_answer;
}

void Probe::halt()
{
    m_halted = true;
    m_answerBy = Never;
    m_nextPoll = m_nextExtraPoll = Never;
    m_owedTicket = NoTicket;
}

Probe::Step Probe::pollForSignOfLife(const Group &group, bool repeats)
{
    if (repeats)
        m_nextPoll = after(group.now.schedule, m_interval);
    m_eager = false;
    if (!m_inFlight)
        return poll(group, false);
    if (!m_overdue)
        m_answerBy = after(group.now.awake, m_timeout);
    return {};
}

Deadlines Probe::deadlines() const
{
    return {m_answerBy, std::min(m_nextPoll, m_nextExtraPoll)};
}

Probe::Step Probe::poll(const Group &group, bool counts)
{
    m_inFlight = m_isDue = true;
    m_pollAgain = m_isRepeat = m_isBehindWork = false;
    m_counts = counts;
    m_ticketAtPoll = group.latestTicket;
    m_nextExtraPoll = m_eager ? after(group.now.schedule, EagerInterval) : Never;
    m_answerBy = after(group.now.awake, m_timeout);
    return {.poll = true};
}

void Probe::reportOverdue(Step &step, bool counts)
{
    m_timedOut = true;
    step.hasResult = true;
    step.counts = counts;
}

} // namespace Steward::Private
