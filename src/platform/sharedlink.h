#pragma once

#include <Steward/error.h>

#include <QProcess>

#include <functional>
#include <memory>

namespace Steward::Platform {

// Memory that a process shares with one child, and bells with which either wakes the other. None of
// it has a name, so no other process can open it. Once it is made, it is safe on any thread.
class SharedLink
{
public:
    static constexpr std::size_t BellCount = 4;

    SharedLink();
    ~SharedLink();
    Q_DISABLE_COPY_MOVE(SharedLink)

    // In the parent. The memory is zeroed.
    Error create(std::size_t size);
    // Before the process is started. Gives the text for its join().
    QString passTo(QProcess &process) const;
    // In the child. What the child starts does not inherit the link.
    bool join(const QString &text, std::size_t size);

    void *memory() const;
    // It never blocks. Rings that have not been heard count as one.
    void ring(std::size_t bell) const;
    void wait(std::size_t bell) const;
    // Calls `rung` from the calling thread's event loop, until the result is deleted.
    std::unique_ptr<QObject> listen(std::size_t bell, std::function<void()> rung) const;

private:
    struct Private;
    const std::unique_ptr<Private> d;
};

} // namespace Steward::Platform
