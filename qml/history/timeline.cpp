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

} // namespace Steward::Qml
