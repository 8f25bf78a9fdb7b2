#pragma once

#include <QtGlobal>

namespace Steward::Platform {

// File descriptors that are set aside until their user has opened them. Qt ends the process if an
// event loop cannot have its descriptor, so whatever Steward opens is counted first.
class DescriptorReservation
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

// Between fork and exec: marks every descriptor but the standard streams as close-on-exec.
void inheritStandardStreamsAlone();

} // namespace Steward::Platform
