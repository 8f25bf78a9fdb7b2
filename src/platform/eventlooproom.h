#pragma once

#include <QString>

#include <memory>

namespace Steward::Platform {

// Room for event loops, set aside until their threads are up. Each loop takes something that the
// system rations: a file descriptor on Unix, and a window on Windows. Without it, Qt ends the
// process or leaves the thread deaf.
class EventLoopRoom
{
public:
    // What has run out if count() is short, as in "file descriptors".
    static QString rationed();

    // Sets aside as much as there is, up to `wanted`. It may wait briefly for other reservations.
    explicit EventLoopRoom(int wanted);
    ~EventLoopRoom();
    Q_DISABLE_COPY_MOVE(EventLoopRoom)

    int count() const;
    // Whether the first threads may begin their work without taking the room of the last.
    bool leavesPlenty() const;

private:
    struct Private;
    const std::unique_ptr<Private> d;
};

} // namespace Steward::Platform
