#pragma once

#include "logbook/stacklookup.h"

#include <map>
#include <memory>

namespace Steward::Private {

// The entries that are new, or have changed, since the last write.
class Backlog
{
public:
    using Drafts = std::map<qint64, std::shared_ptr<Draft>>; // by id

    std::shared_ptr<Draft> add(Draft draft);
    // A folded entry has grown.
    void revise(const std::shared_ptr<Draft> &draft) { m_drafts.emplace(draft->entry.id, draft); }
    void markWritten();
    // For entries that are on disk already, so that a slow look-up cannot hold back a failure.
    // Those that gain a stack count as new again.
    void lookUpStacks(SteadyTime deadline);
    bool awaitsStacks() const { return m_stacks.isBusy(); }

    const Drafts &drafts() const { return m_drafts; }
    // The size of what is new, as opposed to folded entries that have grown.
    qint64 newBytes() const { return m_newBytes; }

private:
    Drafts m_drafts;
    StackLookup m_stacks;
    qint64 m_newBytes = 0;
    qint64 m_latestId = 0;
};

} // namespace Steward::Private
