#pragma once

#include <Steward/error.h>

#include <array>

namespace Steward::Platform {

// File descriptors that are set aside until their user has opened them. Qt ends the process if an
// event loop cannot have its descriptor, so whatever Steward opens is counted first.
class STEWARD_CORE_EXPORT DescriptorReservation
{
public:
    // Sets aside as many as there are, up to `wanted`. It may wait briefly for other reservations.
    explicit DescriptorReservation(int wanted);
    ~DescriptorReservation();
    Q_DISABLE_COPY_MOVE(DescriptorReservation)

    int count() const { return m_count; }
    // Whether hundreds more are free besides.
    bool leavesPlenty() const;

private:
    int m_count = 0;
};

// Both ends are close-on-exec and non-blocking, and neither has a standard stream's number.
STEWARD_CORE_EXPORT Error openPipeAboveStandardStreams(std::array<int, 2> &pipe);
// What has been written to a pipe and not yet read. Only Linux tells that of the write end too.
qint64 bytesInPipe(int end);

// Between fork and exec: marks every descriptor but the standard streams as close-on-exec.
void inheritStandardStreamsAlone();

} // namespace Steward::Platform
