#include "control/server.h"

#include <algorithm>

namespace Steward::Control {

namespace {

constexpr std::size_t MostClients = 16;
constexpr Duration PauseBetweenRounds{20};

} // namespace

Server::Server(std::shared_ptr<Detail::GroupRef> controller, const QString &socketName)
    : m_controller(std::move(controller)),
      m_listener(socketName)
{
    m_pause.setSingleShot(true);
    m_pause.callOnTimeout(&m_pause, [this] { serveRound(); });
    QObject::connect(&m_listener, &QLocalServer::newConnection, &m_pause, [this] {
        while (QLocalSocket *socket = m_listener.nextPendingConnection())
            admit(std::unique_ptr<QLocalSocket>(socket));
    });
}

// Those who watch hear how the application ended.
Server::~Server()
{
    for (Session &session : m_sessions)
        session.advance();
}

void Server::admit(std::unique_ptr<QLocalSocket> socket)
{
    // Clients that say nothing, or read nothing, must not keep an operator out.
    if (m_sessions.size() >= MostClients) {
        const auto idle = std::ranges::find_if(m_sessions, &Session::isIdle);
        m_sessions.erase(idle == m_sessions.end() ? m_sessions.begin() : idle);
    }
    m_sessions.emplace_back(std::move(socket));
    if (!m_pause.isActive())
        m_pause.start(PauseBetweenRounds);
}

void Server::serveRound()
{
    const auto asking = std::ranges::find_if(m_sessions, &Session::hasRequest);
    if (asking != m_sessions.end())
        asking->begin(replyTo(asking->takeRequest(), m_controller, m_stackReader));

    for (Session &session : m_sessions)
        session.advance();
    m_sessions.remove_if(std::mem_fn(&Session::isOver));
    if (!m_sessions.empty())
        m_pause.start(PauseBetweenRounds);
}

} // namespace Steward::Control
