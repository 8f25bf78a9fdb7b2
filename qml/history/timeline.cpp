#include "history/timeline.h"

#include <algorithm>

namespace Steward::Qml {

// Stretches come out of order where the clock was set back.
void Timeline::add(Level level, Stretch stretch)
{
    QList<Stretch> &all = m_stretches[int(level)];
    const auto first = std::partition_point(
        all.cbegin(), all.cend(), [&](Stretch other) { return other.last + 1 < stretch.first; });
    auto end = first;
    for (; end != all.cend() && end->first <= stretch.last + 1; ++end)
        stretch = {std::min(stretch.first, end->first), std::max(stretch.last, end->last)};
    const qsizetype index = first - all.cbegin();
    all.remove(index, end - first);
    all.insert(index, stretch);
}

void Timeline::add(const Timeline &other)
{
    for (int level = 0; level < LevelCount; ++level) {
        for (const Stretch stretch : other.m_stretches[level])
            add(Level(level), stretch);
    }
}

std::optional<Timeline::Stretch> Timeline::troubleNear(int slot, int reach) const
{
    const auto distance = [slot](Stretch stretch) {
        return std::max({0, stretch.first - slot, slot - stretch.last});
    };
    for (const Level level : {Level::Down, Level::Unstable, Level::Degraded, Level::Waiting}) {
        const QList<Stretch> &all = stretches(level);
        const auto nearest = std::ranges::min_element(all, {}, distance);
        if (nearest != all.end() && distance(*nearest) <= reach)
            return *nearest;
    }
    return std::nullopt;
}

} // namespace Steward::Qml
