#include "logbook/file/runfolding.h"

#include "logbook/file/format.h"

using namespace Qt::StringLiterals;

namespace Steward::Private {

namespace {

constexpr Duration LongestBriefRun = std::chrono::minutes(10);

// One run of the application: its Started, its failures and its end, in that order.
using Landmarks = QList<LogbookEntry>;

std::vector<Landmarks> loadRuns(Database &database)
{
    std::vector<Landmarks> runs;
    const QList<LogbookEntry> landmarks = Format::load(
        database, u"(%1 OR kind = 'ServiceFailed') ORDER BY id"_s.arg(Format::BoundsSpan), {});
    for (const LogbookEntry &entry : landmarks) {
        if (entry.kind == LogbookEntry::Kind::Started)
            runs.emplace_back();
        if (!runs.empty())
            runs.back().append(entry);
    }
    return runs;
}

bool isBriefAndBad(const Landmarks &run)
{
    const LogbookEntry &end = run.back();
    const bool isBad =
        end.kind == LogbookEntry::Kind::EndedUncleanly
        || (end.kind == LogbookEntry::Kind::Stopped && end.health == Health::Unhealthy);
    return isBad && Duration(run.front().time.msecsTo(end.time)) < LongestBriefRun;
}

const LogbookEntry *counterpartIn(const Landmarks &run, const LogbookEntry &entry)
{
    // A process may have ended before it wrote the stack.
    const auto found = std::ranges::find_if(run, [&entry](const LogbookEntry &other) {
        return other.kind == entry.kind && other.service == entry.service
               && other.state == entry.state && gistOf(other.message) == gistOf(entry.message)
               && (entry.stack.isEmpty() || other.stack == entry.stack);
    });
    return found == run.end() ? nullptr : &*found;
}

bool repeats(const Landmarks &run, const Landmarks &earlier)
{
    const Duration span(earlier.front().time.msecsTo(run.front().until));
    return isBriefAndBad(run) && isBriefAndBad(earlier) && span >= Duration::zero()
           && span < LongestFold && std::ranges::all_of(run, [&](const LogbookEntry &entry) {
                  return counterpartIn(earlier, entry) != nullptr;
              });
}

void foldInto(Database &database, const Landmarks &earlier, const Landmarks &run)
{
    for (const LogbookEntry &entry : run) {
        const LogbookEntry &fold = *counterpartIn(earlier, entry);
        if (entry.message != fold.message) {
            database.execute(u"UPDATE entries SET message = ? WHERE id = ?"_s,
                             {withOtherNumbers(fold.message), fold.id});
        }
        database.execute(
            u"UPDATE entries SET count = count + ?, until = max(until, ?) WHERE id = ?"_s,
            {entry.count, entry.until.toMSecsSinceEpoch(), fold.id});
    }
    database.execute(u"DELETE FROM entries WHERE id BETWEEN ? AND ?"_s,
                     {run.front().id, run.back().id});
}

} // namespace

void foldRepeatedRuns(Database &database, const std::function<bool()> &isCrowded)
{
    if (database.number(u"SELECT count(*) FROM entries WHERE kind = 'Started'"_s) < 3)
        return;
    const std::vector<Landmarks> runs = loadRuns(database);
    // The latest run stays as it is.
    for (std::size_t earlier = 0, next = 1; next + 1 < runs.size(); ++next) {
        if (!repeats(runs[next], runs[earlier])) {
            earlier = next;
            continue;
        }
        foldInto(database, runs[earlier], runs[next]);
        if (!isCrowded())
            return;
    }
}

} // namespace Steward::Private
