#include "control/replies/stackreader.h"

#include <mutex>

namespace Steward::Control {

namespace {

constexpr Duration PatienceWithStack{4'000};

struct ReadFrames
{
    std::mutex mutex;
    std::optional<QStringList> frames; // mutex
};

} // namespace

StackReader::~StackReader()
{
    if (m_thread)
        m_thread->join(std::chrono::steady_clock::now() + PatienceWithStack);
}

StackReader::Pending StackReader::tryRead(std::function<QStringList()> stack)
{
    if (m_thread && !m_thread->join(std::chrono::steady_clock::now()))
        return nullptr;
    const auto result = std::make_shared<ReadFrames>();
    m_thread = Platform::Thread::start([result, stack = std::move(stack)] {
        QStringList frames = stack();
        const std::lock_guard lock(result->mutex);
        result->frames = std::move(frames);
    });
    if (!m_thread)
        return nullptr;
    return [result] {
        const std::lock_guard lock(result->mutex);
        return result->frames;
    };
}

} // namespace Steward::Control
