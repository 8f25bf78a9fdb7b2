#pragma once

#include <QProcess>

#include <memory>

namespace Steward::Platform {

// Measures what is waiting in the input pipe of a QProcess. As with kernel.h, platform/linux and
// platform/posix/plain each have their own. On the QProcess's thread.
class InputGauge
{
public:
    // Just before the process starts.
    explicit InputGauge(QProcess &process);
    ~InputGauge();
    Q_DISABLE_COPY_MOVE(InputGauge)

    // As soon as start() has returned, with the QProcess's descriptor for that pipe, if it has one.
    void attach(int writeEnd);
    // In bytes. Only while that descriptor is open.
    qint64 unread() const;

private:
    struct Private;
    const std::unique_ptr<Private> d;
};

} // namespace Steward::Platform
