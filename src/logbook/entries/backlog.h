#pragma once

#include "logbook/entries/stacklookup.h"

#include <map>
#include <memory>
#include <optional>

namespace Steward::Private {

// The entries that are new, or have changed, since they were last written. They take turns in the
// order in which they began to wait, so folds that keep growing cannot hold up the others.
class Backlog
{
public:
    using Drafts = std::vector<std::shared_ptr<Draft>>;

    // Copies of the first in line, for one write.
    struct Part
    {
        std::vector<Draft> drafts;
        bool isAll = true;
    };

    // `stacksFound` is called, on another thread, when collectStacks() has something to do.
    explicit Backlog(std::function<void()> stacksFound) : m_stacks(std::move(stacksFound)) { }

    std::shared_ptr<Draft> add(Draft draft);
    // A folded entry has grown.
    void revise(const std::shared_ptr<Draft> &draft) { enter(draft, 0); }
    // An entry has turned out to be wrong. It keeps its id, and counts as new again.
    void replace(const std::shared_ptr<Draft> &draft, const Draft &right);

    // In the order of their ids.
    Drafts drafts() const;
    // Those that have been added, or have gained a stack, since the last call.
    Drafts takeFresh() { return std::exchange(m_fresh, {}); }
    Part firstPart(qint64 mostBytes) const;
    // What has changed since the part was made stays.
    void markWritten(const Part &part, const QDateTime &time);
    // For a file that has none of the earlier entries. If the last write was within a span, this
    // puts Resumed, and how things stood then, before what is waiting.
    void beginAfresh();

    // Those that gain a stack count as new again.
    void collectStacks();
    // For a failure that is to be folded by its stack. False while look-ups are still slow.
    bool lookUpStackNow(Draft &draft);
    bool awaitsStacks() const { return m_stacks.isBusy(); }

    bool isEmpty() const { return m_waiting.empty(); }
    quint64 latestTurn() const { return m_latestTurn; }
    // The size of what is new, as opposed to folded entries that have grown.
    qint64 newBytes() const { return m_newBytes; }

private:
    struct Waiting
    {
        std::shared_ptr<Draft> draft{};
        qint64 newBytes = 0;
    };

    void enter(const std::shared_ptr<Draft> &draft, qint64 newBytes);
    void noteStanding(const Draft &written);

    std::map<quint64, Waiting> m_waiting; // by turn
    quint64 m_latestTurn = 0;
    Drafts m_fresh;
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
