#pragma once

#include "model/follower.h"

#include <map>

namespace Steward {

// Follows the service at a path such as "parent/child", whether or not it exists yet.
//
// A name may itself contain a slash. So this keeps every row whose name is the start of the path,
// and follows the rest of the path in those that are supervisors.
class PathFollower final : public Follower::Observer
{
public:
    struct Match
    {
        const Follower *rows = nullptr;
        int row = 0;
    };

    // `changed` is called after anything on the path has changed, and may delete this object.
    PathFollower(std::shared_ptr<Detail::GroupRef> group, QString path, QObject *owner,
                 std::function<void()> changed);

    ServiceGroup *group() const { return m_rows.group(); }
    // A service that has the whole path as its name goes before any child.
    std::optional<Match> find() const;

private:
    bool wants(const QString &name) const override;
    void inserted(int first, int last) override;
    void changed(int row, const ServiceInfo &) override { descendAt(row); }
    void aboutToRemove(int first, int last) override;
    void settled() override;

    void descendAt(int row);

    const QString m_path;
    QObject *const m_owner;
    const std::function<void()> m_changed;
    Follower m_rows;
    std::map<quint64, std::unique_ptr<PathFollower>> m_below; // by serial
};

} // namespace Steward
