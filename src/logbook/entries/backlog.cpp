#include "logbook/entries/backlog.h"

namespace Steward::Private {

std::shared_ptr<Draft> Backlog::add(Draft draft)
{
    draft.entry.id = ++m_latestId;
    auto added = std::make_shared<Draft>(std::move(draft));
    // What only restates how things stand is bounded by the number of services. If it counted in
    // full, enough of those would keep the backlog too long for good.
    enter(added, added->entry.count == 0 ? 1 : added->bytes());
    if (added->thrown)
        m_stacks.add(added);
    return added;
}

void Backlog::enter(const std::shared_ptr<Draft> &draft, qint64 newBytes)
{
    ++draft->revision;
    Waiting &waiting = m_waiting[draft->entry.id];
    waiting.draft = draft;
    if (newBytes > 0) {
        m_newBytes += newBytes - std::exchange(waiting.newBytes, newBytes);
        m_fresh.push_back(draft);
    }
}

Backlog::Drafts Backlog::drafts() const
{
    Drafts all;
    for (const auto &[id, waiting] : m_waiting)
        all.push_back(waiting.draft);
    return all;
}

Backlog::Part Backlog::firstPart(qint64 mostBytes) const
{
    Part part;
    for (const auto &[id, waiting] : m_waiting) {
        part.isAll = mostBytes > 0;
        if (!part.isAll)
            break;
        mostBytes -= part.drafts.emplace_back(*waiting.draft).bytes();
    }
    return part;
}

void Backlog::markWritten(const Part &part, const QDateTime &time)
{
    for (const Draft &written : part.drafts) {
        noteStanding(written.entry);
        m_writtenId = std::max(m_writtenId, written.entry.id);
        const auto place = m_waiting.find(written.entry.id);
        auto &[draft, newBytes] = place->second;
        draft->writtenCount = written.entry.count;
        draft->writtenUptime = written.entry.uptime;
        if (draft->entry.stack.size() == written.entry.stack.size())
            m_newBytes -= std::exchange(newBytes, 0);
        if (draft->revision == written.revision)
            m_waiting.erase(place);
    }
    m_writtenAt = time;
}

void Backlog::noteStanding(const LogbookEntry &entry)
{
    using Kind = LogbookEntry::Kind;
    if (entry.kind == Kind::ServiceChanged || entry.kind == Kind::CheckChanged) {
        m_standing[entry.service] = entry;
    } else if (entry.kind == Kind::ServiceRemoved) {
        m_standing.erase(entry.service);
    } else if (entry.kind != Kind::ServiceFailed) {
        m_isInSpan = entry.kind == Kind::Started || entry.kind == Kind::Resumed;
        m_standing.clear();
    }
}

void Backlog::beginAfresh()
{
    const std::map<qint64, Waiting> waiting = std::exchange(m_waiting, {});
    m_fresh.clear();
    m_lostId = m_latestId;
    m_newBytes = 0;

    // News that came during the last write is a little older than that write.
    QDateTime time = m_writtenAt;
    if (const auto first = waiting.upper_bound(m_writtenId); first != waiting.end())
        time = std::min(time, first->second.draft->entry.time);
    if (m_isInSpan) {
        add(Draft::of(LogbookEntry::Kind::Resumed, time));
        for (const auto &[name, standing] : m_standing) {
            Draft draft = Draft::of(standing.kind, time, name);
            draft.entry.message = standing.message;
            draft.entry.state = standing.state;
            draft.entry.health = standing.health;
            draft.entry.count = 0;
            add(std::move(draft));
        }
    }
    for (const auto &[id, original] : waiting) {
        LogbookEntry &entry = original.draft->entry;
        // Of a folded entry, only what it has gained belongs in the new span.
        if (id <= m_writtenId) {
            entry.count -= original.draft->writtenCount;
            if (entry.count == 0)
                continue;
            entry.time = time;
            entry.until = std::max(entry.until, time);
            entry.uptime = std::min(entry.uptime - original.draft->writtenUptime,
                                    Duration(time.msecsTo(entry.until)));
        }
        entry.id = ++m_latestId;
        enter(original.draft, original.draft->bytes());
    }
}

bool Backlog::lookUpStackNow(Draft &draft)
{
    constexpr Duration PatienceWithTrial{200};
    if (!draft.thrown)
        return true;
    SteadyTime deadline = std::chrono::steady_clock::now();
    if (!m_trial) {
        m_trial.emplace([] {}).add(std::make_shared<Draft>(draft));
        deadline += PatienceWithTrial;
    }
    m_trial->collect(deadline);
    if (m_trial->isBusy())
        return false;
    draft.setStack(std::exchange(draft.thrown, {}).stack());
    return true;
}

void Backlog::collectStacks()
{
    for (const std::shared_ptr<Draft> &draft : m_stacks.collect()) {
        if (draft->entry.id > m_lostId)
            enter(draft, draft->bytes());
    }
}

} // namespace Steward::Private
