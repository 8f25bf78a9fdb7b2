#pragma once

#include <QThread>
#include <QTimer>

namespace Testing {

/// A thread with an event loop, which runs from construction to destruction.
class RunningThread : public QThread
{
public:
    RunningThread() { start(); }
    ~RunningThread() override
    {
        quit();
        wait();
    }
};

/// Blocks, by Qt::BlockingQueuedConnection, until the thread of \a idle has served the call. All of
/// it happens inside Qt, as ThreadSanitizer cannot follow such a call into a function of ours.
inline bool callBlocking(QTimer &idle)
{
    return QMetaObject::invokeMethod(&idle, "stop", Qt::BlockingQueuedConnection);
}

inline QString currentThreadName()
{
    return QThread::currentThread()->objectName();
}

} // namespace Testing
