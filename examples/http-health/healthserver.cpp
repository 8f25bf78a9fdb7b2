#include "healthserver.h"

#include "metrics.h"

#include <QTcpServer>
#include <QTextStream>
#include <QUrl>

namespace {

QHttpServerResponse respondWith(const Steward::HealthReport &report)
{
    using Status = QHttpServerResponse::StatusCode;
    return {report.toJson(), report.healthy ? Status::Ok : Status::ServiceUnavailable};
}

QString urlOf(const QHostAddress &address, quint16 port)
{
    QUrl url;
    url.setScheme("http");
    url.setHost(address.toString());
    url.setPort(port);
    return url.toString();
}

} // namespace

HealthServer::HealthServer(const Steward::Controller &controller, const QHostAddress &address,
                           quint16 port)
    : m_controller(controller),
      m_address(address),
      m_port(port)
{
}

Steward::Error HealthServer::start(Steward::Context)
{
    constexpr auto Get = QHttpServerRequest::Method::Get;
    m_http.route("/livez", Get, [this] { return respondWith(m_controller.liveness()); });
    m_http.route("/readyz", Get, [this] { return respondWith(m_controller.readiness()); });
    m_http.route("/metrics", Get, [this] {
        return QHttpServerResponse(QByteArray(MetricsContentType), metrics(m_controller));
    });

    auto *listener = new QTcpServer(&m_http);
    if (!listener->listen(m_address, m_port)) {
        return Steward::Error("cannot listen on " + urlOf(m_address, m_port),
                              Steward::Error(listener->errorString()));
    }
    m_http.bind(listener);

    QTextStream(stdout) << "Listening on "
                        << urlOf(listener->serverAddress(), listener->serverPort()) << Qt::endl;
    return {};
}
