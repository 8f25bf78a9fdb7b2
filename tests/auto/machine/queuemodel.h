#pragma once

// The runtime's queue of work, with no thread or lock. It follows the machine's orders, and reports
// only when the real one would. Times are awake times.

#include "machine/work.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

namespace Testing {

using namespace Steward;
using namespace Steward::Private;

struct Piece
{
    enum Kind { Call, Post, PostToRun };

    Kind kind = Call;
    std::optional<Duration> timeout{};
    Duration takes{}; ///< For a script.

    Instant since{};
    Instant earlierFinish{};
    int number = 0;
    bool isOverdue = false;

    Instant deadline() const
    {
        if (timeout)
            return after(since, *timeout);
        return kind == Call ? after(std::max(since, earlierFinish), DefaultCallTimeout) : Never;
    }
};

class QueueModel
{
public:
    /// What has become of the work that was accepted.
    struct Fates
    {
        int finished = 0;
        int expired = 0;
        int dropped = 0;
        int droppedWithItsRun = 0; ///< Of those.
        int cutShort = 0;
    };

    /// Returns whether it was accepted.
    bool submit(Piece piece, Instant now)
    {
        const bool isServed = m_order.availability == CallAvailability::Running && m_order.executes;
        if (!isServed
            && (piece.kind == Piece::PostToRun || m_order.availability == CallAvailability::None)) {
            return false;
        }
        piece.since = now;
        piece.number = ++m_arrivals;
        m_waiting.push_back(piece);
        noteChange();
        return true;
    }

    Piece begin()
    {
        m_begun.push_back(m_waiting.front());
        m_waiting.erase(m_waiting.begin());
        noteChange();
        return m_begun.back();
    }

    void finish(std::size_t index, Instant now, bool isCutShort = false)
    {
        m_begun.erase(m_begun.begin() + std::ptrdiff_t(index));
        for (; index < m_begun.size(); ++index)
            m_begun[index].earlierFinish = now;
        for (Piece &piece : m_waiting)
            piece.earlierFinish = now;
        m_lastFinish = now;
        m_unreported.cutShort += int(isCutShort);
        ++(isCutShort ? m_fates.cutShort : m_fates.finished);
        noteChange();
    }

    /// As the cleanup of a run does.
    void cutShort(Instant now)
    {
        while (!m_begun.empty())
            finish(0, now, true);
    }

    void follow(const WorkOrder &order)
    {
        const WorkOrder before = std::exchange(m_order, order);
        if (!order.executes)
            m_executesUpTo = 0;
        else if (order.availability != CallAvailability::Coming)
            m_executesUpTo = All;
        else if (!before.executes || m_executesUpTo == All)
            m_executesUpTo = m_arrivals;

        if (before.executes && !order.executes) {
            const auto count = int(std::erase_if(
                m_waiting, [](const Piece &piece) { return piece.kind == Piece::PostToRun; }));
            m_unreported.dropped += count;
            m_fates.dropped += count;
            m_fates.droppedWithItsRun += count;
        }
        m_owesReport = true;
    }

    void dropWaiting()
    {
        m_fates.dropped += int(std::exchange(m_waiting, {}).size());
        m_owesReport = true;
    }

    void close()
    {
        follow({CallAvailability::None});
        dropWaiting();
        m_isClosed = true;
    }

    void sweep(Instant now)
    {
        const auto expired = int(
            std::erase_if(m_waiting, [now](const Piece &each) { return each.deadline() <= now; }));
        bool isNews = expired > 0;
        for (Piece &piece : m_begun)
            isNews |= piece.deadline() <= now && !std::exchange(piece.isOverdue, true);
        m_unreported.expired += expired;
        m_fates.expired += expired;
        m_unreported.fellBehind |= isNews;
        m_owesReport |= isNews;
    }

    Instant nextTimeout() const
    {
        Instant next = Never;
        for (const std::vector<Piece> *pieces : {&m_waiting, &m_begun}) {
            for (const Piece &piece : *pieces)
                next = piece.isOverdue || m_isClosed ? next : std::min(next, piece.deadline());
        }
        return next;
    }

    std::optional<WorkReport> takeReport()
    {
        if (!std::exchange(m_owesReport, false) || m_isClosed)
            return std::nullopt;
        WorkReport report = std::exchange(m_unreported, {});
        report.waiting = std::ssize(m_waiting);
        report.begun = begunInTime();
        report.nextSince = canBegin() ? m_waiting.front().since : Never;
        report.begunSince = m_begun.empty() ? Instant() : m_begun.back().since;
        report.lastFinish = m_lastFinish;
        return report;
    }

    const WorkOrder &order() const { return m_order; }
    const Fates &fates() const { return m_fates; }
    int accepted() const { return m_arrivals; }
    const std::vector<Piece> &waiting() const { return m_waiting; }
    const std::vector<Piece> &begun() const { return m_begun; }
    qsizetype begunInTime() const { return std::ranges::count(m_begun, false, &Piece::isOverdue); }
    bool canBegin() const
    {
        return !m_waiting.empty() && m_waiting.front().number <= m_executesUpTo;
    }
    /// Whether a `stop` has a reason to wait.
    bool isBusy() const { return canBegin() || begunInTime() > 0; }

private:
    static constexpr int All = std::numeric_limits<int>::max();

    void noteChange() { m_owesReport |= !m_order.isQuiet; }

    WorkOrder m_order;
    std::vector<Piece> m_waiting;
    std::vector<Piece> m_begun;
    int m_arrivals = 0;
    int m_executesUpTo = 0;
    Instant m_lastFinish{};
    WorkReport m_unreported;
    Fates m_fates;
    bool m_owesReport = false;
    bool m_isClosed = false;
};

} // namespace Testing
