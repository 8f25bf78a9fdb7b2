#include "exampleprocess.h"
#include "metrics.h"
#include "sharedstate.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QNetworkAccessManager>
#include <QNetworkProxy>
#include <QNetworkReply>
#include <QStandardPaths>
#include <QTcpServer>
#include <QTcpSocket>
#include <QTest>

#include <memory>

namespace {

struct Response
{
    int status = 0; ///< 0 if there was no answer.
    QByteArray contentType;
    QByteArray body;

    QJsonObject json() const { return QJsonDocument::fromJson(body).object(); }

    QJsonObject entry(const QString &name) const
    {
        const QJsonArray entries = json().value("services").toArray();
        for (const auto &entry : entries) {
            if (entry.toObject().value("name") == name)
                return entry.toObject();
        }
        return {};
    }

    /// The value of one series, or -1 if it is not there.
    int sample(const QByteArray &series) const
    {
        const QByteArrayList lines = body.split('\n');
        for (const QByteArray &line : lines) {
            if (line.startsWith(series + ' '))
                return line.sliced(series.size() + 1).toInt();
        }
        return -1;
    }
};

/// The example on a free port, and a client for it.
class Server : public ExampleProcess
{
public:
    explicit Server(const QStringList &arguments = {})
        : ExampleProcess(QStringList{"--port", "0"} + arguments)
    {
        m_client.setProxy(QNetworkProxy::NoProxy);
    }

    QUrl url() { return {captures("Listening on (\\S+)\n").value(0)}; }

    Response get(const QString &path)
    {
        if (!Testing::eventually([this] { return !url().isEmpty(); }))
            return {};
        const std::unique_ptr<QNetworkReply> reply(
            m_client.get(QNetworkRequest(url().resolved(QUrl(path)))));
        if (!Testing::eventually([&] { return reply->isFinished(); }))
            return {};
        return {reply->attribute(QNetworkRequest::HttpStatusCodeAttribute).toInt(),
                reply->rawHeader("Content-Type"), reply->readAll()};
    }

    int sample(const QByteArray &series) { return get("/metrics").sample(series); }
    bool createInbox() const { return QDir().mkdir(filePath("inbox")); }
    bool removeInbox() const { return QDir().rmdir(filePath("inbox")); }

private:
    QNetworkAccessManager m_client;
};

} // namespace

class tst_HttpHealth : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void readinessFollowsStartRecoveryAndFailure();
    void livenessFailsWhenAServiceFailsForGood();
    void metricsFollowTheServices();
    void metricsCallNothingOkBeforeItAnswers();
    void metricsCallNothingOkThatWaitsOrIsOff();
    void metricsCutALongName();
    void promtoolAcceptsAnAwkwardName();
    void listensOnLoopbackUnlessToldOtherwise();
    void unknownPathsAreNotFound();
    void headGetsTheStatusAndNoBody();
    void answersDuringShutdown();
    void sigtermEndsItCleanly();
    void aBusyPortEndsIt();
    void refusesBadArguments_data();
    void refusesBadArguments();
};

void tst_HttpHealth::readinessFollowsStartRecoveryAndFailure()
{
    Server server;
    const auto reportsMissingInbox = [&] {
        const QJsonObject inbox = server.get("/readyz").entry("inbox");
        return inbox.value("error").toString().contains("there is no directory inbox");
    };

    Response response = server.get("/readyz");
    QCOMPARE(response.status, 503);
    QCOMPARE(response.contentType, "application/json");
    QCOMPARE(response.json().value("overall_healthy"), false);
    WAIT_UNTIL(reportsMissingInbox());
    QCOMPARE(server.get("/livez").status, 200);

    QVERIFY(server.createInbox());
    WAIT_COMPARE((response = server.get("/readyz")).status, 200);
    QCOMPARE(response.json().value("overall_healthy"), true);
    QCOMPARE(response.entry("inbox").value("status"), "OK");

    QVERIFY(server.removeInbox());
    WAIT_COMPARE((response = server.get("/readyz")).status, 503);
    QCOMPARE(response.entry("inbox").value("status"), "ERROR");
    WAIT_UNTIL(reportsMissingInbox());
    QCOMPARE(server.get("/livez").status, 200);
}

void tst_HttpHealth::livenessFailsWhenAServiceFailsForGood()
{
    Server server;
    QCOMPARE(server.get("/livez").json().value("overall_healthy"), true);
    QVERIFY(QFile(server.filePath("inbox")).open(QIODevice::WriteOnly));

    WAIT_COMPARE(server.get("/livez").status, 503);
    const QJsonObject inbox = server.get("/livez").entry("inbox");
    QVERIFY(inbox.value("error").toString().contains("inbox is not a directory"));
    QCOMPARE(server.sample("steward_live"), 0);
    QCOMPARE(server.sample("steward_service_state{service=\"inbox\",state=\"failed\"}"), 1);
}

void tst_HttpHealth::metricsFollowTheServices()
{
    const QByteArray restarts = "steward_service_restarts_total{service=\"inbox\"}";
    const QByteArray running = "steward_service_state{service=\"inbox\",state=\"running\"}";
    const QByteArray backoff = "steward_service_state{service=\"inbox\",state=\"backoff\"}";
    const QByteArray ok = "steward_service_health{service=\"inbox\",health=\"ok\"}";
    const QByteArray unhealthy = "steward_service_health{service=\"inbox\",health=\"unhealthy\"}";

    Server server;
    Response metrics;
    WAIT_COMPARE((metrics = server.get("/metrics")).sample(backoff), 1);
    QCOMPARE(metrics.status, 200);
    QCOMPARE(metrics.contentType, "text/plain; version=0.0.4; charset=utf-8");
    QCOMPARE(metrics.sample("steward_ready"), 0);
    QCOMPARE(metrics.sample("steward_live"), 1);
    QCOMPARE(metrics.sample(running), 0);
    QCOMPARE(metrics.sample(ok), 0);
    QCOMPARE(metrics.sample(unhealthy), 1);
    QVERIFY(metrics.sample(restarts) >= 1);

    QVERIFY(server.createInbox());
    WAIT_COMPARE((metrics = server.get("/metrics")).sample("steward_ready"), 1);
    QCOMPARE(metrics.sample(running), 1);
    QCOMPARE(metrics.sample(backoff), 0);
    QCOMPARE(metrics.sample(ok), 1);
    QCOMPARE(metrics.sample(unhealthy), 0);
    QCOMPARE(metrics.sample("steward_service_restarts_total{service=\"http\"}"), 0);
    const bool diskIsOk = server.get("/readyz").entry("disk").value("status") == "OK";
    QCOMPARE(metrics.sample("steward_check_health{check=\"disk\",health=\"ok\"}"), int(diskIsOk));
    QCOMPARE(metrics.sample("steward_check_health{check=\"disk\",health=\"unhealthy\"}"), 0);

    QVERIFY(server.removeInbox());
    WAIT_UNTIL(server.sample(restarts) > metrics.sample(restarts));
}

void tst_HttpHealth::metricsCallNothingOkBeforeItAnswers()
{
    const Testing::Gate gate;
    const auto start = [gate](const Steward::Context &) {
        gate.pass();
        return Steward::Error();
    };
    const auto check = [gate](const std::stop_token &) {
        gate.pass();
        return Steward::CheckResult();
    };
    Steward::Controller controller;
    QVERIFY(!controller.addService({.name = "db", .start = start}));
    QVERIFY(
        !controller.addHealthCheck({.name = "disk", .check = check, .timeout = Testing::Never}));
    const auto okSamples = [&] {
        const Response response{200, {}, metrics(controller)};
        return QList{response.sample("steward_service_health{service=\"db\",health=\"ok\"}"),
                     response.sample("steward_check_health{check=\"disk\",health=\"ok\"}")};
    };

    QCOMPARE(okSamples(), (QList{0, 0}));
    QVERIFY(!controller.start());
    WAIT_UNTIL(gate.isReached());
    QCOMPARE(okSamples(), (QList{0, 0}));
    gate.open();
    WAIT_COMPARE(okSamples(), (QList{1, 1}));
}

void tst_HttpHealth::metricsCallNothingOkThatWaitsOrIsOff()
{
    const auto start = [](const Steward::Context &) { return Steward::Error(); };
    const auto optional = Steward::Importance::Optional;
    Steward::Controller controller;
    QVERIFY(!controller.addService(
        {.name = "db", .autoStart = false, .start = start, .importance = optional}));
    QVERIFY(!controller.addService(
        {.name = "ui", .dependsOn = {"db"}, .start = start, .importance = optional}));
    const auto samples = [&] {
        const Response response{200, {}, metrics(controller)};
        return QList{response.sample("steward_service_state{service=\"db\",state=\"off\"}"),
                     response.sample("steward_service_state{service=\"ui\",state=\"waiting\"}"),
                     response.sample("steward_service_health{service=\"db\",health=\"ok\"}"),
                     response.sample("steward_service_health{service=\"ui\",health=\"ok\"}")};
    };

    QVERIFY(!controller.start());
    WAIT_COMPARE(samples(), (QList{1, 1, 0, 0}));
    QVERIFY(!controller.startService("db"));
    WAIT_COMPARE(samples(), (QList{0, 0, 1, 1}));
}

void tst_HttpHealth::metricsCutALongName()
{
    Steward::Controller controller;
    QVERIFY(!controller.addService(
        {.name = QString(10'000, 'x'),
         .start = [](const Steward::Context &) { return Steward::Error(); }}));
    const QByteArray text = metrics(controller);
    QVERIFY(text.contains(QByteArray(4'096, 'x') + '"'));
    QVERIFY(!text.contains(QByteArray(4'097, 'x')));
}

void tst_HttpHealth::promtoolAcceptsAnAwkwardName()
{
    const QString name = "caf\u00e9 \"one\" C:\\new\nforged 1\\";
    Server server({"--name", name});
    QCOMPARE(server.get("/readyz").entry(name).value("name"), name);
    const Response metrics = server.get("/metrics");
    const QByteArray escaped = "caf\u00e9 \\\"one\\\" C:\\\\new\\nforged 1\\\\";
    QVERIFY(metrics.sample("steward_service_restarts_total{service=\"" + escaped + "\"}") >= 0);
    QVERIFY(!metrics.body.contains("\nforged"));

    const QString program = QStandardPaths::findExecutable("promtool");
    QVERIFY2(!program.isEmpty(), "promtool is not on the PATH. On Debian 12, tests/run gets it.");
    QProcess promtool;
    promtool.setProcessChannelMode(QProcess::MergedChannels);
    promtool.start(program, {"check", "metrics"});
    promtool.write(metrics.body);
    promtool.closeWriteChannel();
    QVERIFY(promtool.waitForFinished());
    QCOMPARE(promtool.readAll(), "");
    QCOMPARE(promtool.exitStatus(), QProcess::NormalExit);
    QCOMPARE(promtool.exitCode(), 0);
}

void tst_HttpHealth::listensOnLoopbackUnlessToldOtherwise()
{
    Server byDefault;
    QCOMPARE(byDefault.get("/livez").status, 200);
    QCOMPARE(byDefault.url().host(), "127.0.0.1");

    Server told({"--address", "127.0.0.2"});
    QCOMPARE(told.get("/livez").status, 200);
    QCOMPARE(told.url().host(), "127.0.0.2");
}

void tst_HttpHealth::unknownPathsAreNotFound()
{
    Server server;
    for (const char *path : {"/", "/healthz", "/readyz/inbox"})
        QCOMPARE(server.get(path).status, 404);
}

void tst_HttpHealth::headGetsTheStatusAndNoBody()
{
    Server server;
    QCOMPARE(server.get("/livez").status, 200);
    QTcpSocket socket;
    socket.setProxy(QNetworkProxy::NoProxy);
    socket.connectToHost(server.url().host(), quint16(server.url().port()));

    // They share a connection, so a body would show before the next answer.
    const QList<std::pair<QByteArray, QByteArray>> statuses{
        {"/livez", "200"}, {"/readyz", "503"}, {"/metrics", "200"}, {"/healthz", "404"}};
    for (const auto &[path, status] : statuses) {
        socket.write("HEAD " + path + " HTTP/1.1\r\nHost: localhost\r\n\r\n");
        QByteArray answer;
        WAIT_UNTIL((answer += socket.readAll()).contains("\r\n\r\n"));
        QCOMPARE(answer.first(12), "HTTP/1.1 " + status);
        QVERIFY2(answer.endsWith("\r\n\r\n"), answer.constData());
    }
}

void tst_HttpHealth::answersDuringShutdown()
{
#ifndef Q_OS_UNIX
    QSKIP("Only Unix has SIGTERM");
#else
    Server server({"--drain", "3600"});
    QVERIFY(server.createInbox());
    WAIT_COMPARE(server.get("/readyz").status, 200);

    server.send(SIGTERM);
    WAIT_COMPARE(server.sample("steward_service_state{service=\"drain\",state=\"stopping\"}"), 1);
    QCOMPARE(server.get("/readyz").status, 503);
    QCOMPARE(server.get("/livez").status, 200);
#endif
}

void tst_HttpHealth::sigtermEndsItCleanly()
{
#ifndef Q_OS_UNIX
    QSKIP("Only Unix has SIGTERM");
#else
    Server server;
    QVERIFY(server.createInbox());
    WAIT_COMPARE(server.get("/readyz").status, 200);

    server.send(SIGTERM); // The client still holds its connection.
    QCOMPARE(server.exitCode(), 0);
    QCOMPARE(server.complaints("inbox"), "");
#endif
}

void tst_HttpHealth::aBusyPortEndsIt()
{
    QTcpServer occupant;
    QVERIFY(occupant.listen(QHostAddress::LocalHost));
    const QString port = QString::number(occupant.serverPort());

    ExampleProcess program({"--port", port});
    QCOMPARE(program.exitCode(), 1);
    QCOMPARE(program.output(), "");
    const QString expected =
        "cannot listen on http://127.0.0.1:" + port + ": The bound address is already in use";
    QVERIFY2(program.errors().contains(expected), qPrintable(program.errors()));
}

void tst_HttpHealth::refusesBadArguments_data()
{
    QTest::addColumn<QString>("argument");
    QTest::addColumn<QString>("message");

    QTest::newRow("port too high") << "--port=65536"
                                   << "--port needs";
    QTest::newRow("negative port") << "--port=-1"
                                   << "--port needs";
    QTest::newRow("port in words") << "--port=http"
                                   << "--port needs";
    QTest::newRow("host name") << "--address=localhost"
                               << "--address needs";
    QTest::newRow("empty address") << "--address="
                                   << "--address needs";
    QTest::newRow("negative drain") << "--drain=-1"
                                    << "--drain needs";
    QTest::newRow("empty directory") << "--directory="
                                     << "--directory cannot be empty";
    QTest::newRow("name in use") << "--name=http"
                                 << "http";
    QTest::newRow("stray word") << "serve"
                                << "unexpected argument";
}

void tst_HttpHealth::refusesBadArguments()
{
    QFETCH(QString, argument);
    QFETCH(QString, message);

    ExampleProcess program({"--port=0", argument});
    QCOMPARE(program.exitCode(), 1);
    QCOMPARE(program.output(), "");
    QVERIFY2(program.errors().contains(message), qPrintable(program.errors()));
}

QTEST_GUILESS_MAIN(tst_HttpHealth)

#include "tst_httphealth.moc"
