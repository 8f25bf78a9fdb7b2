#include "logbook/backlog.h"

namespace Steward::Private {

std::shared_ptr<Draft> Backlog::add(Draft draft)
{
    draft.entry.id = ++m_latestId;
    m_newBytes += draft.bytes();
    return m_drafts[m_latestId] = std::make_shared<Draft>(std::move(draft));
}

void Backlog::markWritten()
{
    for (auto &[id, draft] : m_drafts) {
        if (draft->thrown)
            m_stacks.add(std::move(draft));
    }
    m_drafts.clear();
    m_newBytes = 0;
}

void Backlog::lookUpStacks(SteadyTime deadline)
{
    for (const std::shared_ptr<Draft> &draft : m_stacks.collect(deadline)) {
        revise(draft);
        m_newBytes += draft->bytes();
    }
}

} // namespace Steward::Private
