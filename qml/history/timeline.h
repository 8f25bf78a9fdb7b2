#pragma once

#include <QtCore/QList>
#include <QtCore/QMetaType>

#include <array>
#include <optional>

namespace Steward::Qml {

// What to draw for one service. The period is cut into slots, so that the drawing has a bounded
// size however much happened. A slot holds every level that occurred in it.
class Timeline
{
public:
    // In the order of drawing, so that the worst comes out on top. Time with no level is unknown.
    enum class Level { Off, Healthy, Waiting, Starting, Degraded, Unstable, Down, Restart };
    static constexpr int LevelCount = int(Level::Restart) + 1;
    static constexpr int SlotCount = 1'440;

    struct Stretch
    {
        int first = 0;
        int last = 0;

        bool operator==(const Stretch &) const = default;
    };

    void add(Level level, Stretch stretch);
    // Draws all of `other` over this one.
    void add(const Timeline &other);
    // Of the worst trouble within `reach` slots of this one, the nearest stretch.
    std::optional<Stretch> troubleNear(int slot, int reach) const;
    // In order, and apart from each other.
    const QList<Stretch> &stretches(Level level) const { return m_stretches[int(level)]; }

    bool operator==(const Timeline &) const = default;

private:
    std::array<QList<Stretch>, LevelCount> m_stretches;
};

} // namespace Steward::Qml
