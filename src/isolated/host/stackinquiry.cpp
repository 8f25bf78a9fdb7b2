#include "isolated/host/stackinquiry.h"

namespace Steward::Isolation {

namespace {
// The child has to read its debug information first.
constexpr std::chrono::seconds PatienceWithChild{8};
} // namespace

QStringList StackInquiry::ask()
{
    std::unique_lock lock(m_mutex);
    if (m_downlink && !std::exchange(m_isAsked, true)) {
        m_frames.clear();
        m_downlink->sendControl({{Message::Kind::TellStack}});
    }
    m_changed.wait_for(lock, PatienceWithChild, [this] { return !m_isAsked || !m_downlink; });
    return m_frames.split(u'\n', Qt::SkipEmptyParts);
}

void StackInquiry::answer(const QString &frames)
{
    const std::lock_guard lock(m_mutex);
    m_frames = frames;
    m_isAsked = false;
    m_changed.notify_all();
}

void StackInquiry::close()
{
    const std::lock_guard lock(m_mutex);
    m_downlink = nullptr;
    m_changed.notify_all();
}

} // namespace Steward::Isolation
