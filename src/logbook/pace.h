#pragma once

#include <algorithm>
#include <chrono>
#include <optional>

namespace Steward::Private {

// When the next write is due. New entries are gathered briefly, and all else is written seldom, to
// spare a flash card.
class Pace
{
public:
    using Time = std::chrono::steady_clock::time_point;
    // The most pressing thing that there is to write.
    enum class Load { Nothing, Heartbeat, GrownFolds, NewEntries };

    Time dueAt(Load load) const
    {
        using namespace std::chrono_literals;
        if (load == Load::Nothing)
            return Time::max();
        if (m_failures > 0)
            return m_latestAttempt + doubled(250ms, m_failures - 1, 4s);
        if (load == Load::Heartbeat)
            return m_latestAttempt + 1min;
        if (load == Load::GrownFolds)
            return m_latestAttempt + doubled(250ms, m_foldWrites / 4, 10s);
        return m_gatheringEnds.value_or(Time());
    }

    // There are new entries. The rest of a second is for the disk.
    void gatherFrom(Time time)
    {
        if (!m_gatheringEnds)
            m_gatheringEnds = time + std::chrono::milliseconds(400);
    }
    void endGathering() { m_gatheringEnds.reset(); }

    void noteSuccess(Load load, Time time)
    {
        m_foldWrites = load == Load::GrownFolds ? std::min(m_foldWrites + 1, MostCounted) : 0;
        m_failures = 0;
        m_latestAttempt = time;
    }

    void noteFailure(Time time)
    {
        m_failures = std::min(m_failures + 1, MostCounted);
        m_latestAttempt = time;
    }

    bool isFailing() const { return m_failures > 0; }

private:
    static constexpr int MostCounted = 24;

    static Time::duration doubled(Time::duration first, int times, Time::duration longest)
    {
        return std::min(first * (1 << times), longest);
    }

    Time m_latestAttempt{};
    std::optional<Time> m_gatheringEnds = Time(); // the start is written at once
    int m_failures = 0; // in a row
    int m_foldWrites = 0; // writes in a row that had only grown folds
};

} // namespace Steward::Private
