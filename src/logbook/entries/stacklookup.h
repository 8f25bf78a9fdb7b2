#pragma once

#include "logbook/entries/draft.h"
#include "logbook/entries/errand.h"

#include <vector>

namespace Steward::Private {

// Looks up the stacks of entries on a thread of its own. The first look-up in a process can take
// seconds, and the recording goes on meanwhile.
class StackLookup
{
public:
    using Drafts = std::vector<std::shared_ptr<Draft>>;

    // `found` is called on that thread when there is something to collect.
    explicit StackLookup(std::function<void()> found) : m_errand(std::move(found)) { }

    // If too many are waiting already, the draft goes without its stack.
    void add(const std::shared_ptr<Draft> &draft);
    // Gives the drafts that have gained a stack, after waiting for them until the deadline.
    Drafts collect(SteadyTime deadline = {});
    bool isBusy() const { return m_errand.isBusy() || !m_waiting.empty(); }

private:
    void beginIfIdle();

    Drafts m_waiting;
    QList<Error> m_errors; // of m_waiting
    Drafts m_underWay;
    Errand<QList<QStringList>> m_errand; // for m_underWay
};

} // namespace Steward::Private
