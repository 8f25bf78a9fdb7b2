#pragma once

#include "logbook/stacklookup.h"

#include <map>
#include <memory>
#include <optional>

namespace Steward::Private {

// The entries that are new, or have changed, since the last write.
class Backlog
{
public:
    using Drafts = std::map<qint64, std::shared_ptr<Draft>>; // by id

    std::shared_ptr<Draft> add(Draft draft);
    // A folded entry has grown.
    void revise(const std::shared_ptr<Draft> &draft) { m_drafts.emplace(draft->entry.id, draft); }
    void markWritten(const QDateTime &time);
    // For a file that has none of the earlier entries. If the last write was within a span, this
    // puts Resumed, and how things stood then, before what is waiting.
    void beginAfresh();
    // For entries that are on disk already, so that a slow look-up cannot hold back a failure.
    // Those that gain a stack count as new again.
    void lookUpStacks(SteadyTime deadline);
    // For a failure that is to be folded by its stack. False while look-ups are still slow.
    bool lookUpStackNow(Draft &draft);
    bool awaitsStacks() const { return m_stacks.isBusy(); }

    const Drafts &drafts() const { return m_drafts; }
    // The size of what is new, as opposed to folded entries that have grown.
    qint64 newBytes() const { return m_newBytes; }

private:
    void noteStanding(const LogbookEntry &entry);

    Drafts m_drafts;
    StackLookup m_stacks;
    std::optional<StackLookup> m_trial; // once it has finished, look-ups are quick
    qint64 m_lostId = 0; // entries up to this one went with an earlier file
    qint64 m_newBytes = 0;
    qint64 m_latestId = 0;

    // As of the last write.
    QDateTime m_writtenAt;
    qint64 m_writtenId = 0;
    bool m_isInSpan = false;
    std::map<QString, LogbookEntry> m_standing; // the latest change of each service and check
};

} // namespace Steward::Private
