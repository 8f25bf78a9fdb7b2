#pragma once

#include <QThread>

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

inline QString currentThreadName()
{
    return QThread::currentThread()->objectName();
}

} // namespace Testing
