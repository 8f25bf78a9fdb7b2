#include "model/pathfollower.h"

namespace Steward {

PathFollower::PathFollower(std::shared_ptr<Detail::GroupRef> group, QString path, QObject *owner,
                           std::function<void()> changed)
    : m_path(std::move(path)),
      m_owner(owner),
      m_changed(std::move(changed)),
      m_rows(std::move(group), owner, *this)
{
    for (int row = 0; row < m_rows.count(); ++row)
        descendAt(row);
}

std::optional<PathFollower::Match> PathFollower::find() const
{
    for (int row = 0; row < m_rows.count(); ++row) {
        if (m_rows.at(row).name == m_path)
            return Match{&m_rows, row};
    }
    for (const auto &[serial, below] : m_below) {
        if (const std::optional<Match> match = below->find())
            return match;
    }
    return std::nullopt;
}

bool PathFollower::wants(const QString &name) const
{
    return m_path.startsWith(name)
           && (m_path.size() == name.size() || m_path.at(name.size()) == u'/');
}

void PathFollower::inserted(int first, int last)
{
    for (int row = first; row <= last; ++row)
        descendAt(row);
}

void PathFollower::aboutToRemove(int first, int last)
{
    for (int row = first; row <= last; ++row)
        m_below.erase(m_rows.at(row).serial);
}

void PathFollower::descendAt(int row)
{
    const ServiceInfo &info = m_rows.at(row);
    if (info.name == m_path)
        return;
    std::shared_ptr<Detail::GroupRef> supervisor = m_rows.supervisorAt(row);
    if (!supervisor) {
        m_below.erase(info.serial);
    } else if (auto &below = m_below[info.serial]; !below || !below->m_rows.follows(supervisor)) {
        below = std::make_unique<PathFollower>(
            std::move(supervisor), m_path.sliced(info.name.size() + 1), m_owner, m_changed);
    }
}

void PathFollower::settled()
{
    const std::function<void()> outlivesThis = m_changed;
    outlivesThis();
}

} // namespace Steward
