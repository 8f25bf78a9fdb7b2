#pragma once

#include "api/groupref.h"
#include "model/changequeue.h"

#include <Steward/serviceinfo.h>

#include <deque>
#include <map>
#include <optional>
#include <set>

namespace Steward {

// A copy of one group's services, kept up to date on the thread of the view that owns it. The list,
// the tree, the summary and the watcher are each built on it.
//
// The rows start as a snapshot of the group. A signal that was already queued by then can be older
// than the snapshot, so serials and revisions are compared to ignore such signals.
class Follower
{
public:
    // Any of its functions may run an event loop. Once a change is complete, it may destroy the
    // follower.
    class Observer
    {
    public:
        virtual ~Observer() = default;

        // Whether to keep a row for the service of this name.
        virtual bool wants(const QString &) const { return true; }
        // How long additions and removals may wait, so that many are made at once.
        virtual Duration batchingTime() const { return {}; }
        virtual void aboutToInsert(int /*first*/, int /*last*/) { }
        virtual void inserted(int first, int last) = 0;
        virtual void changed(int /*row*/, const ServiceInfo & /*before*/) { }
        // Shutdown has begun, so these rows have lost `canRestart` and `canSwitch`.
        virtual void requestsForbidden(int /*first*/, int /*last*/) { }
        virtual void aboutToRemove(int first, int last) = 0;
        virtual void removed() { }

        // These two come between changes, so the rows go on changing if they run an event loop.
        // After one or more of the changes above.
        virtual void settled() { }
        // The group was destroyed. Its rows have been removed by now.
        virtual void groupLost() { }

        Detail::ChangeQueue changes;
    };

    // For a view's setSource(). Warns unless the object is a group or null.
    static bool isSource(QObject *object);

    enum class Request { Restart, Start, Stop };

    // It is on the thread of `owner`, and moves with it. With a null group it stays empty.
    Follower(std::shared_ptr<Detail::GroupRef> group, QObject *owner, Observer &observer);
    Q_DISABLE_COPY_MOVE(Follower)

    // Null once it is being destroyed.
    ServiceGroup *group() const { return m_group ? m_group->group() : nullptr; }
    bool follows(const std::shared_ptr<Detail::GroupRef> &group) const { return group == m_group; }

    int count() const { return int(m_rows.size()) - m_arriving; }
    const ServiceInfo &at(int row) const { return *m_rows[row]; }
    // The row that this serial has, or would have.
    int placeOf(quint64 serial) const;
    std::optional<int> rowOf(quint64 serial) const;
    // The Supervisor that the row stands for, or null.
    std::shared_ptr<Detail::GroupRef> supervisorAt(int row) const;
    Context contextAt(int row) const { return m_group->contextOf(at(row).serial); }

    // Gives why it was refused, or an empty string.
    QString ask(Request request, const QString &name) const;

private:
    // What has become of one service while another change was being made.
    struct Held
    {
        std::optional<ServiceInfo> latest; // none once it has left
        bool isNew = false;
    };

    void connectTo(const ServiceGroup &group);
    void makeChange(void (Follower::*change)());
    void hear(const ServiceInfo &info);
    void hearDeparture(quint64 serial);
    void catchUpSoon();
    void catchUp();
    void insert(const ServiceInfo &info);
    void update(const ServiceInfo &info);
    void depart(quint64 serial);
    void remove(int first, int last);
    bool waitForBatch();
    void applyBatch();
    void forbidRequests();
    void loseGroup();
    bool holds(int place, quint64 serial) const;
    bool hasRow(quint64 serial) const;

    const std::shared_ptr<Detail::GroupRef> m_group;
    Observer &m_observer;
    std::deque<std::unique_ptr<ServiceInfo>> m_rows; // by serial
    int m_arriving = 0; // how many rows at the end wait for the batch, unknown to the observer
    std::set<quint64> m_departed; // the serials of the rows that the batch will remove
    std::map<quint64, Held> m_held; // by serial
    quint64 m_entering = 0; // the serial of a row that is about to be inserted
    bool m_isCatchingUp = false; // or about to
    bool m_batchIsDue = false;
    quint64 m_newestInSnapshot = 0;
    const std::unique_ptr<QObject> m_receiver; // deleting it also drops the signals that are queued
};

} // namespace Steward
