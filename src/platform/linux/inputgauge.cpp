#include "platform/posix/inputgauge.h"

#include "platform/posix/descriptors.h"

namespace Steward::Platform {

// Either end of a pipe tells how much is in it.
struct InputGauge::Private
{
    int writeEnd = -1;
};

InputGauge::InputGauge(QProcess &) : d(std::make_unique<Private>()) { }

InputGauge::~InputGauge() = default;

void InputGauge::attach(int writeEnd)
{
    d->writeEnd = writeEnd;
}

qint64 InputGauge::unread() const
{
    return bytesInPipe(d->writeEnd);
}

} // namespace Steward::Platform
