#include "machine/service/relapsetracker.h"

using namespace Qt::StringLiterals;

namespace Steward::Private {

namespace {
constexpr Duration FlappingWindow = std::chrono::hours(1);
}

void RelapseTracker::noteFailure(const Now &now, const Error &error, int flappingThreshold)
{
    if (flappingThreshold == 0)
        return;
    while (!m_failures.isEmpty()
           && (m_failures.size() == MostFailuresCounted
               || after(m_failures.constFirst(), FlappingWindow) <= now.schedule)) {
        m_failures.removeFirst();
    }
    m_failures.append(now.schedule);
    m_latest = error;
    if (const qsizetype oldestNeeded = m_failures.size() - flappingThreshold; oldestNeeded >= 0)
        m_flapsUntil = after(m_failures.at(oldestNeeded), FlappingWindow);
}

void RelapseTracker::forgetFailures()
{
    m_failures.clear();
    m_flapsUntil = Never;
}

void RelapseTracker::repeatFailed(RepeatKey key, const Error &error)
{
    m_failedRepeats[key] = {error};
}

void RelapseTracker::repeatIsSet(RepeatKey key)
{
    if (const auto repeat = m_failedRepeats.find(key); repeat != m_failedRepeats.end())
        repeat->second.isSet = true;
}

void RelapseTracker::runEnded()
{
    for (auto &[key, repeat] : m_failedRepeats)
        repeat.isSet = false;
}

CheckResult RelapseTracker::health() const
{
    if (m_flapsUntil != Never) {
        const QString count = QString::number(m_failures.size())
                              + (m_failures.size() == MostFailuresCounted ? u" or more"_s : u""_s);
        return {Health::Degraded,
                u"failed %1 %2 within an hour, last: %3"_s.arg(
                    count, m_failures.size() == 1 ? u"time"_s : u"times"_s, m_latest.message())};
    }
    if (const FailedRepeat *repeat = awaitedRepeat()) {
        return {Health::Degraded, u"a periodic function has not worked since it failed: "_s
                                      + repeat->error.message()};
    }
    return {};
}

void RelapseTracker::tick(const Now &now)
{
    if (now.schedule >= m_flapsUntil)
        m_flapsUntil = Never;
}

const RelapseTracker::FailedRepeat *RelapseTracker::awaitedRepeat() const
{
    for (const auto &[key, repeat] : m_failedRepeats) {
        if (repeat.isSet)
            return &repeat;
    }
    return nullptr;
}

} // namespace Steward::Private
