#include "logbook/backlog.h"

namespace Steward::Private {

std::shared_ptr<Draft> Backlog::add(Draft draft)
{
    draft.entry.id = ++m_latestId;
    m_newBytes += draft.bytes();
    return m_drafts[m_latestId] = std::make_shared<Draft>(std::move(draft));
}

void Backlog::markWritten(const QDateTime &time)
{
    for (auto &[id, draft] : m_drafts) {
        noteStanding(draft->entry);
        draft->writtenCount = draft->entry.count;
        draft->writtenUptime = draft->entry.uptime;
        if (draft->thrown)
            m_stacks.add(std::move(draft));
    }
    m_drafts.clear();
    m_newBytes = 0;
    m_writtenAt = time;
    m_writtenId = m_latestId;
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
    const Drafts waiting = std::exchange(m_drafts, {});
    m_lostId = m_latestId;
    m_newBytes = 0;

    // News that came during the last write is a little older than that write.
    QDateTime time = m_writtenAt;
    if (const auto first = waiting.upper_bound(m_writtenId); first != waiting.end())
        time = std::min(time, first->second->entry.time);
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
        Draft draft = *original;
        LogbookEntry &entry = draft.entry;
        // Of a folded entry, only what it has gained belongs in the new span.
        if (id <= m_writtenId) {
            entry.count -= draft.writtenCount;
            if (entry.count == 0)
                continue;
            entry.time = time;
            entry.until = std::max(entry.until, time);
            entry.uptime =
                std::min(entry.uptime - draft.writtenUptime, Duration(time.msecsTo(entry.until)));
        }
        add(std::move(draft));
    }
}

bool Backlog::lookUpStackNow(Draft &draft)
{
    constexpr Duration PatienceWithTrial{200};
    if (!draft.thrown)
        return true;
    SteadyTime deadline = std::chrono::steady_clock::now();
    if (!m_trial) {
        m_trial.emplace().add(std::make_shared<Draft>(draft));
        deadline += PatienceWithTrial;
    }
    m_trial->collect(deadline);
    if (m_trial->isBusy())
        return false;
    draft.setStack(std::exchange(draft.thrown, {}).stack());
    return true;
}

void Backlog::lookUpStacks(SteadyTime deadline)
{
    for (const std::shared_ptr<Draft> &draft : m_stacks.collect(deadline)) {
        if (draft->entry.id <= m_lostId)
            continue;
        revise(draft);
        m_newBytes += draft->bytes();
    }
}

} // namespace Steward::Private
