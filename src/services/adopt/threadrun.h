#pragma once

#include <Steward/context.h>

#include <QThread>

namespace Steward {

// One start() of an adopted QThread. It lives in the run's scope, and the thread does not outlast
// it.
class ThreadRun final : public QObject // clazy:exclude=missing-qobject-macro
{
public:
    ThreadRun(QThread *thread, const Context &context);
    ~ThreadRun() override;

    // Unless the program or a hook has done that.
    Error start();
    // Asks the thread to end, and waits for as long as that takes.
    void end();

private:
    // What the thread's signals reach.
    struct Watch;

    const std::shared_ptr<Watch> m_watch;
    QList<QMetaObject::Connection> m_connections;
};

} // namespace Steward
