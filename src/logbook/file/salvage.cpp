#include "logbook/file/salvage.h"

#include "logbook/file/format.h"

using namespace Qt::StringLiterals;

namespace Steward::Private {

namespace {

constexpr qint64 LongestLeap = qint64(1) << 48;

struct Stretch
{
    qint64 first = 0; // the ids of the rows that were copied, or 0
    qint64 last = 0;
    bool endsInDamage = false;
};

enum class Direction { Forward, Backward };

// Copies the rows between two ids, from one end, until it comes to damage.
Stretch copyStretch(Database &damaged, Database &copy, qint64 above, qint64 below,
                    Direction direction)
{
    const bool isForward = direction == Direction::Forward;
    Stretch stretch;
    const auto take = [&](const Row &row) {
        const qint64 id = row[Format::Id].toLongLong();
        stretch.endsInDamage = !Format::isEntry(row) || id <= above || id >= below;
        if (stretch.endsInDamage)
            return false;
        Format::store(copy, row);
        stretch.first = stretch.first == 0 ? id : stretch.first;
        (isForward ? above : below) = stretch.last = id;
        return true;
    };
    damaged.forgetError();
    Format::forEachEntry(damaged,
                         u"id > ? AND id < ? ORDER BY id %1"_s.arg(isForward ? u"" : u"DESC"),
                         {above, below}, take);
    stretch.endsInDamage |= damaged.isDamaged();
    return stretch;
}

} // namespace

void salvage(Database &damaged, Database &copy)
{
    constexpr qint64 NoLimit = std::numeric_limits<qint64>::max();
    damaged.forgetError();
    // SQLite then accepts a file that is shorter than its header says. Nothing is written.
    damaged.execute(u"PRAGMA writable_schema = ON"_s);
    if (const std::optional<Format::Writer> writer = Format::lastWriter(damaged))
        Format::setLastWriter(copy, *writer);

    // A scan ends at a bad page, but a look-up by id goes round it. So this leaps ever further
    // until it lands on a good page, and reads both ways from there.
    copy.execute(u"BEGIN"_s);
    for (qint64 reached = 0, leap = 0; leap < LongestLeap;) {
        const Stretch ahead =
            copyStretch(damaged, copy, reached + leap, NoLimit, Direction::Forward);
        const bool hasLanded = ahead.first != 0 || !ahead.endsInDamage;
        if (hasLanded && leap > 0)
            copyStretch(damaged, copy, reached, reached + leap + 1, Direction::Backward);
        if (!ahead.endsInDamage)
            break;
        reached = hasLanded ? ahead.last : reached;
        leap = hasLanded ? 1 : leap + leap / 8 + 1;
    }
    copy.execute(u"COMMIT"_s);
}

} // namespace Steward::Private
