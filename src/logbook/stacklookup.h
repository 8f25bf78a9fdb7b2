#pragma once

#include "logbook/draft.h"

#include <future>
#include <vector>

namespace Steward::Private {

// Looks up the stacks of entries on a thread of its own. The first look-up in a process can take
// seconds, and the recording goes on meanwhile.
class StackLookup
{
public:
    using Drafts = std::vector<std::shared_ptr<Draft>>;

    void add(std::shared_ptr<Draft> draft);
    // Gives the drafts that have gained a stack, after waiting for them until the deadline.
    Drafts collect(SteadyTime deadline);
    bool isBusy() const { return !m_underWay.empty() || !m_waiting.empty(); }

private:
    void begin();

    Drafts m_waiting;
    QList<Error> m_errors; // of m_waiting
    Drafts m_underWay;
    std::future<QList<QStringList>> m_stacks; // of m_underWay
};

} // namespace Steward::Private
