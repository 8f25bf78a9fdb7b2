#include "logbook/entries/chronicle.h"

using namespace Qt::StringLiterals;

namespace Steward::Private {

namespace {

constexpr Duration SmallestClockJump = std::chrono::seconds(5);
// A child that has left is remembered for a while, because one of the same name may follow.
constexpr int MostRemovalsRemembered = 4'096;

Moment momentOf(const News &news)
{
    return {news.time, news.steadyTime};
}

} // namespace

QString Chronicle::tooMuchAtOnce()
{
    return u"more happened at once than could be recorded"_s;
}

void Chronicle::start(const Moment &moment)
{
    if (m_phase == Phase::NotStarted)
        openSpan(Kind::Started, moment);
}

void Chronicle::note(const News &news)
{
    if (hasEnded())
        return;
    noteTime(momentOf(news));
    std::visit([&](const auto &what) { hear(what, news); }, news.what);
}

void Chronicle::noteTime(const Moment &moment)
{
    // News can be a little older than the last look at the clock.
    if (m_latestMoment && moment.steady < m_latestMoment->steady)
        return;
    const std::optional<Moment> before = std::exchange(m_latestMoment, moment);
    if (!before || m_phase != Phase::Recording)
        return;
    const auto elapsed = std::chrono::duration_cast<Duration>(moment.steady - before->steady);
    const Duration jump = Duration(before->wall.msecsTo(moment.wall)) - elapsed;
    // Some systems' monotonic clocks count sleep, and all of them count a stopped process.
    if (std::chrono::abs(jump) >= SmallestClockJump
        || elapsed >= LongestQuiet + SmallestClockJump) {
        // It may have happened at any time since then.
        interrupt(*before, u"the clock was changed, or the system slept"_s);
        resume(moment);
    }
}

void Chronicle::interrupt(const Moment &moment, const QString &why)
{
    if (m_phase != Phase::Recording)
        return;
    m_backlog.add(Draft::of(Kind::Interrupted, moment.wall, {}, why));
    m_phase = Phase::Interrupted;
}

bool Chronicle::resume(const Moment &moment)
{
    if (m_phase != Phase::Interrupted)
        return false;
    openSpan(Kind::Resumed, moment);
    return true;
}

void Chronicle::beginAfresh()
{
    m_backlog.beginAfresh();
    for (auto &[name, folder] : m_folders)
        folder.endFolds();
}

void Chronicle::close(const Moment &moment)
{
    // Only the last entry can say that the end was orderly.
    if (isRunning())
        m_backlog.add(Draft::of(Kind::Interrupted, moment.wall, {}, ClosingMessage));
    m_phase = Phase::Ended;
}

void Chronicle::openSpan(Kind kind, const Moment &moment)
{
    m_phase = Phase::Recording;
    m_backlog.add(Draft::of(kind, moment.wall));
    for (auto &[name, folder] : m_folders)
        folder.restate(moment, kind == Kind::Started ? 1 : 0, m_backlog);
}

void Chronicle::hear(const ServiceInfo &info, const News &news)
{
    if (info.state == ServiceState::Pending)
        return;
    QString message = info.healthMessage;
    const Error stopError = m_folders[info.name].takeStopError(info);
    if (stopError && !message.contains(stopError.message()))
        message +=
            (message.isEmpty() ? u"ended badly: "_s : u"; ended badly: "_s) + stopError.message();

    Draft draft = Draft::of(Kind::ServiceChanged, news.time, info.name, message);
    draft.entry.state = info.state;
    draft.entry.health = info.health;
    noteChange(std::move(draft), news);
}

void Chronicle::hear(const ServiceEvent &failure, const News &news)
{
    noteFailure(Draft::of(failure, news.time), news);
}

void Chronicle::hear(const News::Hang &hang, const News &news)
{
    noteFailure(Draft::of(hang, news.time), news);
}

void Chronicle::hear(const News::Request &request, const News &news)
{
    if (m_phase == Phase::Recording)
        m_backlog.add(Draft::of(Kind::Requested, news.time, request.service, request.message));
}

void Chronicle::hear(const News::Removal &removal, const News &news)
{
    if (m_isStopping)
        return;
    Draft draft = Draft::of(Kind::ServiceRemoved, news.time, removal.service);
    draft.entry.state = ServiceState::Stopped;
    noteChange(std::move(draft), news);
    if (++m_removals == MostRemovalsRemembered) {
        std::erase_if(m_folders, [](const auto &named) { return named.second.isRemoved(); });
        m_removals = 0;
    }
}

// A shutdown ends the checks, which says nothing about what they check.
void Chronicle::hear(const HealthEntry &check, const News &news)
{
    if (check.pending || m_isStopping)
        return;
    Draft draft = Draft::of(Kind::CheckChanged, news.time, check.name, check.message);
    draft.entry.health = check.health;
    noteChange(std::move(draft), news);
}

void Chronicle::hear(const News::Reports &reports, const News &)
{
    m_ending.noteLiveness(reports.liveness);
}

void Chronicle::hear(ServiceGroup::State state, const News &news)
{
    m_isStopping = state >= ServiceGroup::State::Stopping;
    if (m_isStopping)
        m_ending.noteStopping(news.steadyTime);
    if (m_phase != Phase::NotStarted)
        return;
    if (state == ServiceGroup::State::NeverStarted)
        m_awaitsStart = true;
    else if (m_awaitsStart && m_isStopping)
        m_phase = Phase::Ended; // it never ran, as when a viewer's controller is destroyed
    else
        start(momentOf(news));
}

void Chronicle::hear(const Outcome &outcome, const News &news)
{
    resume(momentOf(news));
    m_ending.noteOutcome(outcome, news.time);
    m_phase = Phase::Ended;
}

// The feed goes on with the controller's state, and then with each service and check.
void Chronicle::hear(const News::Gap &, const News &news)
{
    interrupt(momentOf(news), tooMuchAtOnce());
    m_folders.clear();
}

void Chronicle::noteFailure(Draft draft, const News &news)
{
    if (!isRunning())
        return;
    draft.entry.count = news.count;
    EntryFolder &folder = m_folders[draft.entry.service];
    folder.fail(std::move(draft), news.steadyTime, m_backlog);
}

void Chronicle::noteChange(Draft draft, const News &news)
{
    draft.entry.count = news.count;
    EntryFolder &folder = m_folders[draft.entry.service];
    folder.change(std::move(draft), news.steadyTime,
                  m_phase == Phase::Recording ? &m_backlog : nullptr);
}

} // namespace Steward::Private
