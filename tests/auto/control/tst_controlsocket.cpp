// The socket itself: where it listens, what clients can do to it, and how it ends.

#include "files.h"
#include "program.h"
#include "services.h"
#include "shortage.h"

#include <Steward/Control>

#include <QLocalSocket>
#include <QTemporaryDir>

#include <sys/socket.h>
#include <sys/un.h>

#include <csignal>
#include <list>

using namespace Testing;

namespace {

QByteArray requestFor(const QByteArray &command, const QByteArray &name = {})
{
    return R"({"version":1,"command":")" + command + R"(","name":")" + name + "\"}\n";
}

class Client
{
public:
    explicit Client(const QString &path, const QByteArray &request = {})
    {
        m_socket.connectToServer(path);
        if (m_socket.waitForConnected(int(Patience.count())) && !request.isEmpty()) {
            m_socket.write(request);
            m_socket.waitForBytesWritten(int(Patience.count()));
        }
    }

    bool hears() { return m_socket.waitForReadyRead(int(Patience.count())); }

    // Reads until the server hangs up, or has said this.
    QByteArray read(const QByteArray &enough = {})
    {
        QByteArray heard = m_socket.isOpen() ? m_socket.readAll() : QByteArray();
        while ((enough.isEmpty() || !heard.contains(enough)) && isConnected() && hears())
            heard += m_socket.readAll();
        return heard;
    }

    bool isConnected() const { return m_socket.state() == QLocalSocket::ConnectedState; }

private:
    QLocalSocket m_socket;
};

bool responds(const QString &path)
{
    return Client(path, requestFor("status")).read().endsWith("{\"type\":\"end\"}\n");
}

} // namespace

class TestControlSocket : public QObject
{
    Q_OBJECT

    std::optional<QTemporaryDir> m_folder;
    QString m_path;

private Q_SLOTS:
    void init()
    {
        Warnings::watch();
        m_path = m_folder.emplace().filePath("control");
    }

    void cleanup() { Warnings::verify(); }

    void isItsOwnersAloneAndLeavesNothing()
    {
        Controller controller;
        const auto everything = [&] {
            return QDir(m_folder->path())
                .entryList(QDir::AllEntries | QDir::System | QDir::Hidden | QDir::NoDotAndDotDot);
        };
        {
            const ControlSocket socket(controller, m_path);
            VERIFY_OK(socket.error());
            QCOMPARE(everything(), QStringList("control"));
            QCOMPARE(QFile::permissions(m_path).toInt() & 0x77, 0);
            QVERIFY(responds(m_path));
        }
        QCOMPARE(everything(), QStringList());
    }

    void relativePathIsInTheCurrentFolder()
    {
        const QString usual = QDir::currentPath();
        QVERIFY(QDir::setCurrent(m_folder->path()));
        Controller controller;
        const ControlSocket socket(controller, "control");
        QVERIFY(QDir::setCurrent(usual));
        QVERIFY(responds(m_path));
    }

    void badPathIsRefused()
    {
        Warnings::expectAbout("No control socket");
        writeFile(m_path, "precious");
        const std::pair<QString, QString> cases[] = {
            {"", "the path is empty"},
            {m_path, "not a socket"},
            {m_folder->path(), "not a socket"},
            {m_folder->filePath("missing/control"), "create it first"},
            {m_folder->filePath(QString(120, 'x')), "too long"}};
        Controller controller;
        for (const auto &[path, why] : cases) {
            const Error error = ControlSocket(controller, path).error();
            QVERIFY2(error.message().contains(why), qPrintable(error.message()));
            QCOMPARE(error.kind(), Error::Kind::InvalidConfiguration);
        }
        QCOMPARE(contentsOf(m_path), "precious");
    }

    void liveSocketIsLeftAlone()
    {
        Warnings::expectAbout("something else listens there");
        Controller controller;
        const ControlSocket first(controller, m_path);
        QCOMPARE(ControlSocket(controller, m_path).error().kind(), Error::Kind::Unavailable);
        QVERIFY(responds(m_path));
    }

    void staleSocketIsReplaced()
    {
        Program killed(CONTROLLED_PROGRAM, {m_path, "x"});
        QVERIFY(killed.isReady());
        QCOMPARE(kill(pid_t(killed.id()), SIGKILL), 0);
        QCOMPARE(killed.finish(Patience), "ready; killed by 9");
        QVERIFY(QFile::exists(m_path));

        Controller controller;
        const ControlSocket socket(controller, m_path);
        VERIFY_OK(socket.error());
        QVERIFY(responds(m_path));
    }

    void badRequestIsRefused_data()
    {
        QTest::addColumn<QByteArray>("request");
        QTest::addColumn<QByteArray>("why");
        QTest::newRow("garbled") << QByteArray("\xff\0[[{\n", 6) << QByteArray("not understood");
        QTest::newRow("nested") << QByteArray(4000, '[') + '\n' << QByteArray("not understood");
        QTest::newRow("version") << QByteArray("{\"version\":2}\n") << QByteArray("not understood");
        QTest::newRow("command") << requestFor("dance") << QByteArray("no command 'dance'");
        QTest::newRow("slashes") << requestFor("stop", QByteArray(4000, '/'))
                                 << QByteArray("no service has the name");
        QTest::newRow("long") << QByteArray(20'000, 'x') << QByteArray("4096 bytes at most");
    }

    void badRequestIsRefused()
    {
        QFETCH(QByteArray, request);
        QFETCH(QByteArray, why);
        Controller controller;
        const ControlSocket socket(controller, m_path);
        Client client(m_path, request);
        const QByteArray reply = client.read();
        QVERIFY2(reply.contains(why), reply.constData());
        QVERIFY(!client.isConnected());
        QVERIFY(responds(m_path));
    }

    void silentClientsMakeWay()
    {
        Controller controller;
        const ControlSocket socket(controller, m_path);
        std::list<Client> silent;
        for (int count = 0; count < 20; ++count)
            silent.emplace_back(m_path, count % 2 ? "{\"vers" : "");
        QVERIFY(responds(m_path));
        QCOMPARE(silent.front().read(), "");
        QVERIFY(!silent.front().isConnected());
    }

    void clientsAreLimited()
    {
        Controller controller;
        const ControlSocket socket(controller, m_path);
        std::list<Client> watchers;
        for (int count = 0; count < 16; ++count)
            QVERIFY(watchers.emplace_back(m_path, requestFor("watch")).hears());
        QVERIFY(responds(m_path));
        watchers.front().read();
        QVERIFY(!watchers.front().isConnected());
        QVERIFY(watchers.back().isConnected());
    }

    // Nothing is written for it meanwhile, so its news wait in the feed, which merges them.
    void clientThatDoesNotReadHoldsNothingUp()
    {
        constexpr int Changes = 4'000;
        Controller controller;
        const ControlSocket socket(controller, m_path);
        const QString name(1'000, 'x');
        VERIFY_OK(controller.addService(idle(name)));
        for (int count = 0; count < 1'000; ++count)
            VERIFY_OK(controller.addService(idle(name + QString::number(count))));
        Client slow(m_path, requestFor("watch"));
        QVERIFY(slow.hears()); // the first of a megabyte

        for (int count = 0; count < Changes / 2; ++count) {
            std::ignore = controller.stopService(name);
            VERIFY_OK(controller.startService(name));
            if (count % 500 == 0)
                QVERIFY(responds(m_path));
        }
        VERIFY_OK(controller.addService(idle("last")));
        const QByteArray heard = slow.read("\"last\"");
        QVERIFY(heard.contains("\"last\""));
        QVERIFY(heard.count('\n') < Changes);
    }

    void outlivesItsController()
    {
        auto controller = std::make_unique<Controller>();
        const ControlSocket socket(*controller, m_path);
        controller.reset();
        QVERIFY(Client(m_path, requestFor("status")).read().contains("destroyed its controller"));
    }

    void ends_data()
    {
        QTest::addColumn<QString>("story");
        QTest::newRow("sca") << "closed; closed; closed; ";
        QTest::newRow("sac") << "closed; closed; closed; ";
        QTest::newRow("csa") << "open; closed; closed; ";
        QTest::newRow("cas") << "open; closed; closed; ";
        QTest::newRow("acs") << "closed; closed; closed; ";
        QTest::newRow("asc") << "closed; closed; closed; ";
        QTest::newRow("ca") << "open; closed; ";
        QTest::newRow("x") << "";
#ifndef __SANITIZE_ADDRESS__ // In the child, it takes what the other threads held for leaks.
        if (!UnderThreadSanitizer)
            QTest::newRow("fsca") << "open; closed; closed; closed; ";
#endif
    }

    void ends()
    {
        QFETCH(QString, story);
        Program program(CONTROLLED_PROGRAM, {m_path, QTest::currentDataTag()});
        QVERIFY(program.isReady());
        Client watcher(m_path, requestFor("watch"));
        QVERIFY(watcher.hears());
        program.writeLine();
        QCOMPARE(program.finish(Patience), "ready; " + story + "exit 0");
        QVERIFY(!QFile::exists(m_path));
    }

#ifdef Q_OS_LINUX
    void shortageIsAnError()
    {
        Warnings::expectAbout("No control socket");
        Warnings::allow("QThread::start");
        Controller controller;
        const auto attempt = [&] { return ControlSocket(controller, m_path).error().message(); };
        QVERIFY((DescriptorShortage(), attempt()).endsWith("run out of file descriptors"));
        QVERIFY((ThreadShortage(), attempt()).endsWith("no thread to spare"));
    }

    void listensAgainAfterAShortage()
    {
        Controller controller;
        const ControlSocket socket(controller, m_path);
        sockaddr_un address{AF_UNIX, {}};
        qstrncpy(address.sun_path, qPrintable(m_path), sizeof address.sun_path);
        const int client = ::socket(AF_UNIX, SOCK_STREAM, 0);
        const auto closeClient = qScopeGuard([&] { close(client); });
        {
            const DescriptorShortage shortage;
            QCOMPARE(::connect(client, reinterpret_cast<sockaddr *>(&address), sizeof address), 0);
            char byte = 0;
            BLOCK_UNTIL(recv(client, &byte, 1, MSG_DONTWAIT) == 0 || errno == ECONNRESET);
        }
        BLOCK_UNTIL(responds(m_path));
    }
#endif
};

QTEST_GUILESS_MAIN(TestControlSocket)

#include "tst_controlsocket.moc"
