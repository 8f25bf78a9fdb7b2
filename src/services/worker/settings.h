#pragma once

#include <Steward/detail/call.h>

#include <mutex>

namespace Steward::Detail {

// The values that a Handle's setters were last given. Safe on any thread.
class Settings : public std::enable_shared_from_this<Settings>
{
public:
    void set(CallRoute &route, std::shared_ptr<const Setting> setting);
    // On the Worker's thread: before its start, and as a post has its turn.
    void applyTo(QObject &worker);
    void apply(const std::shared_ptr<const Setting> &setting, QObject &worker);

private:
    using List = std::vector<std::shared_ptr<const Setting>>;

    // Gives the one that it replaces, or null.
    static std::shared_ptr<const Setting> put(List &list, std::shared_ptr<const Setting> setting);

    std::mutex m_mutex; // guards everything below
    List m_latest; // in the order of setting
    List m_applied; // what the current Worker has
};

} // namespace Steward::Detail
