#pragma once

#include "isolated/wire/ring.h"
#include "platform/sharedlink.h"

namespace Steward::Isolation {

// The private channel between a host and its child.
class Link
{
public:
    // Who is woken.
    enum class Bell { Host, ChildsWorker, ChildsControl, ChildsWriter };

    Error create() { return m_shared.create(sizeof(SharedMemory)); }
    QString passTo(QProcess &process) const { return m_shared.passTo(process); }
    bool join(const QString &text) { return m_shared.join(text, sizeof(SharedMemory)); }

    SharedMemory &memory() const { return *static_cast<SharedMemory *>(m_shared.memory()); }
    Ring work() const;
    Ring control() const;
    Ring news() const;

    void wait(Bell bell) const { m_shared.wait(std::size_t(bell)); }
    std::unique_ptr<QObject> listen(Bell bell, std::function<void()> rung) const
    {
        return m_shared.listen(std::size_t(bell), std::move(rung));
    }

private:
    std::function<void()> ringerOf(Bell bell) const;

    Platform::SharedLink m_shared;
};

} // namespace Steward::Isolation
