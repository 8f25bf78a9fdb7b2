#pragma once

#include "control/listener.h"
#include "control/replies/stackreader.h"
#include "control/session.h"

#include <list>

namespace Steward::Control {

// Serves a bounded number of clients in rounds, with a pause after each. That bounds how often they
// can take the engine's lock. With no client there are no rounds. It lives on one thread.
class Server
{
public:
    Server(std::shared_ptr<Detail::GroupRef> controller, const QString &socketName);
    ~Server();
    Q_DISABLE_COPY_MOVE(Server)

    Error listen() { return m_listener.open(); }

private:
    void admit(std::unique_ptr<QLocalSocket> socket);
    void serveRound();

    const std::shared_ptr<Detail::GroupRef> m_controller;
    StackReader m_stackReader; // goes last, as it may have to be waited for
    Listener m_listener;
    std::list<Session> m_sessions; // oldest first
    QTimer m_pause;
};

} // namespace Steward::Control
