#pragma once

#include <Steward/detail/call.h>

#include <mutex>

namespace Steward::Detail {

// The values that a Handle's setters were last given. Safe on any thread.
class Settings
{
public:
    void set(CallRoute &route, std::shared_ptr<const Setting> setting);
    // On the Worker's thread, before its start.
    void applyTo(QObject &worker);

private:
    std::mutex m_mutex;
    std::vector<std::shared_ptr<const Setting>> m_latest; // m_mutex; in the order of setting
};

} // namespace Steward::Detail
