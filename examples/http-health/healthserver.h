#pragma once

#include <Steward/Controller>
#include <Steward/Worker>

#include <QHostAddress>
#include <QHttpServer>

/// Answers /livez, /readyz and /metrics for a controller, and prints where it listens.
///
/// It has a thread of its own and reads only the latest reports, so a stuck service cannot delay
/// an answer.
class HealthServer : public Steward::Worker
{
    Q_OBJECT

public:
    /// Port 0 picks a free one.
    HealthServer(const Steward::Controller &controller, const QHostAddress &address, quint16 port);

    Steward::Error start(Steward::Context context) override;

private:
    const Steward::Controller &m_controller;
    QHostAddress m_address;
    quint16 m_port;
    QHttpServer m_http;
};
