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

// Answers GET, and HEAD too, which `wget --spider` and many load balancers send.
void serve(QHttpServer &http, const QString &path, const std::function<QHttpServerResponse()> &get)
{
    http.route(path, QHttpServerRequest::Method::Get, [get] { return get(); });
    // Qt would send the body, which the client would take for the start of its next answer.
    http.route(path, QHttpServerRequest::Method::Head, [get] {
        const QHttpServerResponse full = get();
        return QHttpServerResponse(full.mimeType(), QByteArray(), full.statusCode());
    });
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
    serve(m_http, "/livez", [this] { return respondWith(m_controller.liveness()); });
    serve(m_http, "/readyz", [this] { return respondWith(m_controller.readiness()); });
    serve(m_http, "/metrics", [this] {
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
