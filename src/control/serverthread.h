#pragma once

#include "api/groupref.h"

#include <QThread>

#include <condition_variable>
#include <optional>
#include <thread>

namespace Steward::Control {

// The thread on which a Server lives. All that crosses to it goes through one mutex, which
// ThreadSanitizer can follow.
class ServerThread final : private QThread // clazy:exclude=missing-qobject-macro
{
public:
    ServerThread(std::shared_ptr<Detail::GroupRef> controller, QString socketName);
    // Only after open() has failed, or close() has succeeded.
    ~ServerThread() override;

    // Once. Returns when the server listens, or has failed to.
    Error open();
    // On any thread, any number of times. Returns whether the thread has ended, which the
    // application's message handler can prevent.
    bool close();

private:
    void run() override;

    const std::shared_ptr<Detail::GroupRef> m_controller;
    const QString m_socketName;
    const qint64 m_process; // a forked child has this object, but not its thread

    std::mutex m_mutex; // guards everything below
    std::condition_variable m_changed;
    std::thread::id m_id;
    std::optional<Error> m_opened;
    bool m_hasEnded = false;
};

} // namespace Steward::Control
