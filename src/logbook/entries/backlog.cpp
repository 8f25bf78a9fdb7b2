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

void Backlog::replace(const std::shared_ptr<Draft> &draft, const Draft &right)
{
    const qint64 id = draft->entry.id;
    draft->entry = right.entry;
    draft->entry.id = id;
    draft->outcome = right.outcome;
    if (id > m_lostId)
        enter(draft, draft->bytes());
}

void Backlog::enter(const std::shared_ptr<Draft> &draft, qint64 newBytes)
{
    ++draft->revision;
    if (draft->turn == 0)
        draft->turn = ++m_latestTurn;
    Waiting &waiting = m_waiting[draft->turn];
    waiting.draft = draft;
    if (newBytes > 0) {
        m_newBytes += newBytes - std::exchange(waiting.newBytes, newBytes);
        m_fresh.push_back(draft);
    }
}

Backlog::Drafts Backlog::drafts() const
{
    Drafts all;
    for (const auto &[turn, waiting] : m_waiting)
        all.push_back(waiting.draft);
    std::ranges::sort(all, {}, [](const auto &draft) { return draft->entry.id; });
    return all;
}

Backlog::Part Backlog::firstPart(qint64 mostBytes) const
{
    Part part;
    for (const auto &[turn, waiting] : m_waiting) {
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
        noteStanding(written);
        m_writtenId = std::max(m_writtenId, written.entry.id);
        auto place = m_waiting.extract(written.turn);
        auto &[draft, newBytes] = place.mapped();
        draft->writtenCount = written.entry.count;
        draft->writtenUptime = written.entry.uptime;
        draft->isWrittenAsRemoval = written.entry.kind == LogbookEntry::Kind::ServiceRemoved;
        if (draft->entry.stack.size() == written.entry.stack.size())
            m_newBytes -= std::exchange(newBytes, 0);
        draft->turn = 0;
        if (draft->revision != written.revision) {
            place.key() = draft->turn = ++m_latestTurn;
            m_waiting.insert(std::move(place));
        }
    }
    m_writtenAt = time;
}

void Backlog::noteStanding(const Draft &written)
{
    using Kind = LogbookEntry::Kind;
    const LogbookEntry &entry = written.entry;
    if (entry.id <= m_writtenId) { // a later version, which newer entries may have overtaken
        const auto standing = m_standing.find(entry.service);
        const bool isLatest = standing == m_standing.end() ? written.isWrittenAsRemoval
                                                           : standing->second.id == entry.id;
        if (!isLatest)
            return;
    }
    if (entry.kind == Kind::ServiceChanged || entry.kind == Kind::CheckChanged) {
        m_standing[entry.service] = entry;
    } else if (entry.kind == Kind::ServiceRemoved) {
        m_standing.erase(entry.service);
    } else if (entry.kind != Kind::ServiceFailed && entry.kind != Kind::Requested) {
        m_isInSpan = entry.kind == Kind::Started || entry.kind == Kind::Resumed;
        m_standing.clear();
    }
}

void Backlog::beginAfresh()
{
    const Drafts waiting = drafts();
    m_waiting.clear();
    m_fresh.clear();
    m_lostId = m_latestId;
    m_newBytes = 0;

    // News that came during the last write is a little older than that write.
    QDateTime time = m_writtenAt;
    const auto isNew = [this](const auto &draft) { return draft->entry.id > m_writtenId; };
    if (const auto first = std::ranges::find_if(waiting, isNew); first != waiting.end())
        time = std::min(time, (*first)->entry.time);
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
    for (const std::shared_ptr<Draft> &draft : waiting) {
        draft->turn = 0;
        LogbookEntry &entry = draft->entry;
        // Of a folded entry, only what it has gained belongs in the new span.
        if (!isNew(draft)) {
            entry.count -= draft->writtenCount;
            if (entry.count == 0)
                continue;
            entry.time = time;
            entry.until = std::max(entry.until, time);
            entry.uptime =
                std::min(entry.uptime - draft->writtenUptime, Duration(time.msecsTo(entry.until)));
        }
        entry.id = ++m_latestId;
        enter(draft, draft->bytes());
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
