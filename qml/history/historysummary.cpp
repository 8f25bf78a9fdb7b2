#include "history/historysummary.h"

#include <algorithm>
#include <map>

namespace Steward::Qml {

namespace {

// Plays entries back in their order, each to the track that it is about.
class Replay
{
public:
    explicit Replay(Period period) : m_result{.period = period} { }

    void play(const LogbookEntry &entry)
    {
        using Kind = LogbookEntry::Kind;
        switch (entry.kind) {
        case Kind::Started:
        case Kind::Resumed:
            openSpan(entry);
            break;
        case Kind::Stopped:
        case Kind::EndedUncleanly:
        case Kind::Interrupted:
            closeSpan(entry.time.toMSecsSinceEpoch());
            noteEnd(entry);
            break;
        case Kind::ServiceFailed:
            trackOf(entry).fail(entry);
            m_result.failures.append(entry);
            break;
        case Kind::ServiceChanged:
        case Kind::ServiceRemoved:
        case Kind::CheckChanged:
            noteChange(entry);
            break;
        case Kind::Requested:
            m_result.failures.append(entry);
            break;
        }
        m_lastHeard = std::max(m_lastHeard, entry.until.toMSecsSinceEpoch());
    }

    HistorySummary finish(bool isRecording)
    {
        closeSpan(isRecording ? m_result.period.to : m_lastHeard);
        for (auto &[name, track] : m_tracks) {
            // A child counts through the health of its supervisor.
            if (track.isCheck() || !name.contains(u'/'))
                m_result.application.bear(track);
            m_result.rows.push_back({name, std::move(track)});
        }
        std::stable_partition(m_result.rows.begin(), m_result.rows.end(),
                              [](const HistorySummary::Row &row) { return !row.track.isCheck(); });
        std::ranges::reverse(m_result.failures);
        std::ranges::reverse(m_result.troubles);
        return std::move(m_result);
    }

private:
    Track &trackOf(const LogbookEntry &entry)
    {
        return m_tracks.try_emplace(entry.service, m_result.period).first->second;
    }

    void openSpan(const LogbookEntry &entry)
    {
        closeSpan(m_lastHeard);
        m_lastHeard = entry.time.toMSecsSinceEpoch();
        m_result.application.enter(Timeline::Level::Healthy, m_lastHeard);
        if (entry.kind == LogbookEntry::Kind::Started
            && entry.until.toMSecsSinceEpoch() >= m_result.period.from) {
            m_result.starts += entry.count;
            m_result.application.mark(Timeline::Level::Restart, entry);
        }
    }

    void closeSpan(qint64 time)
    {
        m_result.application.enter(std::nullopt, time);
        for (Track *track : std::exchange(m_known, {}))
            track->enter(std::nullopt, time);
    }

    void noteEnd(const LogbookEntry &entry)
    {
        const bool isUnclean = entry.kind == LogbookEntry::Kind::EndedUncleanly;
        if (isUnclean
            || (entry.kind == LogbookEntry::Kind::Stopped && entry.health == Health::Unhealthy)) {
            (isUnclean ? m_result.uncleanEnds : m_result.failedEnds) += entry.count;
            m_result.application.fail(entry);
            m_result.failures.append(entry);
        }
    }

    void noteChange(const LogbookEntry &entry)
    {
        if (!m_result.application.isKnown())
            return;
        Track &track = trackOf(entry);
        if (!track.isKnown())
            m_known.push_back(&track);
        track.change(entry);
        if (entry.health != Health::Ok || entry.state == ServiceState::Waiting)
            m_result.troubles.append(entry);
    }

    HistorySummary m_result;
    std::map<QString, Track> m_tracks;
    std::vector<Track *> m_known; // those that the open span has told of
    qint64 m_lastHeard = 0;
};

} // namespace

HistorySummary HistorySummary::of(QList<LogbookEntry> entries, Period period, bool isRecording)
{
    std::ranges::stable_sort(entries, {}, &LogbookEntry::id);
    Replay replay(period);
    const LogbookEntry *previous = nullptr;
    for (const LogbookEntry &entry : std::as_const(entries)) {
        if (!previous || previous->id != entry.id)
            replay.play(entry);
        previous = &entry;
    }
    return replay.finish(isRecording);
}

} // namespace Steward::Qml
