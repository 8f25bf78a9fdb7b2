// The accounts example: its client and window in this process, and then the whole program.

#include "exampleprocess.h"
#include "syncclient.h"
#include "syncserver.h"
#include "testing.h"

#include <QImage>
#include <QQmlApplicationEngine>
#include <QQmlExtensionPlugin>
#include <QQuickItem>
#include <QQuickWindow>
#include <QTcpSocket>

Q_IMPORT_QML_PLUGIN(AccountsPlugin)

using namespace Testing;

namespace {

struct Desktop
{
    Desktop()
    {
        QObject::connect(&client, &SyncClient::synced, &client,
                         [this](const QString &name) { ++syncs[name]; });
        QObject::connect(&client, &SyncClient::problem, &client,
                         [this](const QString &message) { problems.append(message); });
        VERIFY_OK(client.supervisor().start());
    }

    Steward::ServiceInfo info(const QString &name)
    {
        return client.supervisor().serviceInfo(name).value_or(Steward::ServiceInfo());
    }

    QList<QTcpSocket *> connections() const
    {
        QList<QTcpSocket *> sockets = server.findChildren<QTcpSocket *>();
        sockets.removeIf([](const QTcpSocket *socket) {
            return socket->state() != QAbstractSocket::ConnectedState;
        });
        return sockets;
    }

    QHash<QString, int> syncs;
    QStringList problems;
    SyncServer server;
    bool isListening = server.listen(QHostAddress::LocalHost);
    SyncClient client{server.serverPort()};
};

} // namespace

class TestAccounts : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void init()
    {
        Warnings::watch();
        Warnings::allow("XDG_RUNTIME_DIR");
    }

    void cleanup() { Warnings::verify(); }

    void wrongPasswordFailsForGoodAndAlone()
    {
        Warnings::expectAbout("intruder");
        Desktop desktop;
        // More accounts than threads, so that one shares the intruder's.
        const QStringList names{"a", "b", "c", "d"};
        for (const QString &name : names)
            desktop.client.add(name, SyncServer::Password);
        desktop.client.add("intruder", "guess");

        WAIT_COMPARE(desktop.info("intruder").state, ServiceState::Failed);
        QVERIFY(desktop.info("intruder").error.is(Steward::Error::Kind::Permanent));
        QCOMPARE(desktop.info("intruder").totalRestarts, 0);
        desktop.syncs.clear();
        WAIT_COMPARE(desktop.syncs.size(), names.size());
        QVERIFY(!desktop.syncs.contains("intruder"));
        for (const QString &name : names)
            QCOMPARE(desktop.info(name).totalRestarts, 0);
    }

    void isStartingUntilTheServerAnswers()
    {
        Desktop desktop;
        desktop.server.pauseAccepting();
        desktop.client.add("home", SyncServer::Password);
        WAIT_COMPARE(desktop.info("home").state, ServiceState::Starting);
        linger();
        QCOMPARE(desktop.info("home").state, ServiceState::Starting);

        desktop.server.resumeAccepting();
        WAIT_COMPARE(desktop.info("home").state, ServiceState::Running);
    }

    void reconnectsAndIsHeardAgain()
    {
        Warnings::expectAbout("home");
        Desktop desktop;
        desktop.client.add("home", SyncServer::Password);
        WAIT_UNTIL(desktop.syncs.contains("home"));

        desktop.connections().first()->abort();

        WAIT_COMPARE(desktop.info("home").totalRestarts, 1);
        WAIT_COMPARE(desktop.info("home").state, ServiceState::Running);
        QCoreApplication::processEvents();
        desktop.syncs.clear();
        WAIT_UNTIL(desktop.syncs.contains("home"));
    }

    void buttonsAddAndRemoveAnAccount()
    {
        Warnings::allowAbout("home");
        Desktop desktop;
        QQmlApplicationEngine engine;
        engine.addImportPath("qrc:/qt/qml");
        engine.setInitialProperties(
            {{"client", QVariant::fromValue(&desktop.client)},
             {"accounts", QVariant::fromValue(&desktop.client.supervisor())}});
        engine.load(QUrl("qrc:/qt/qml/Accounts/Main.qml"));
        auto *window = qobject_cast<QQuickWindow *>(engine.rootObjects().value(0));
        QVERIFY(window && QTest::qWaitForWindowExposed(window));
        const auto item = [&](const char *name) { return window->findChild<QQuickItem *>(name); };
        const auto click = [&](const char *name) {
            const QPointF centre = item(name)->mapToScene(item(name)->boundingRect().center());
            QTest::mouseClick(window, Qt::LeftButton, {}, centre.toPoint());
        };
        item("name")->setProperty("text", "home");
        item("password")->setProperty("text", SyncServer::Password);

        click("add");
        WAIT_UNTIL(desktop.syncs.contains("home"));
        QCOMPARE(desktop.connections().size(), 1);
        WAIT_COMPARE(item("banner")->property("text").toString(), "Everything is working");

        click("remove");
        WAIT_UNTIL(desktop.client.supervisor().services().isEmpty());
        WAIT_UNTIL(desktop.connections().isEmpty());
        QCOMPARE(desktop.problems, QStringList());

        click("remove");
        WAIT_COMPARE(desktop.problems.size(), 1);
        QVERIFY(desktop.problems.first().contains("home"));
        QCOMPARE(item("problem")->property("text").toString(), desktop.problems.first());
    }

    void programAddsAndRemovesAccountsAsItRuns()
    {
        ExampleProcess program({});
        WAIT_COMPARE(program.transitions("photos"), "Starting Running");
        WAIT_UNTIL(program.transitions("trial").endsWith("Removed"));
        WAIT_UNTIL(program.output().contains("archive: Failed (wrong password)"));
        WAIT_COMPARE(program.transitions("work"), "Starting Running");

#ifdef Q_OS_UNIX
        program.send(SIGTERM);

        QCOMPARE(program.exitCode(), 0);
        QCOMPARE(program.transitions("work"), "Starting Running Stopping Stopped");
        QCOMPARE(program.transitions("archive"), "Starting Failed");
#endif
        QCOMPARE(program.complaints("archive"), QString());
    }

    void programSavesAScreenshotAndQuits()
    {
        ExampleProcess program({"--quit-after", "1", "--screenshot", "window.png"});

        QCOMPARE(program.exitCode(), 0);
        QCOMPARE(program.complaints("archive"), QString());
        QCOMPARE(QImage(program.filePath("window.png"), "PNG").size(), QSize(640, 520));
    }

    void programRefusesBadArguments()
    {
        for (const char *argument : {"--quit-after=nan", "--screenshot=a.png", "stray"}) {
            ExampleProcess program({argument});
            QCOMPARE(program.exitCode(), 1);
            QVERIFY2(program.errors().startsWith("accounts: "), argument);
        }
    }
};

QTEST_MAIN(TestAccounts)
#include "tst_accounts.moc"
