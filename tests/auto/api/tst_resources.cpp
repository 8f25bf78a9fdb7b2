#include "footprint.h"
#include "memory.h"
#include "testing.h"
#include "threads.h"

#include <QSqlDatabase>
#include <QSqlError>
#include <QSqlQuery>
#include <QTcpServer>
#include <QTcpSocket>
#include <QTemporaryDir>
#include <QThread>
#include <QTimer>

using namespace Testing;

namespace {

/// A database connection that lasts as long as its parent.
class Connection : public QObject
{
public:
    Connection(const QString &file, QObject *parent) : QObject(parent)
    {
        QSqlDatabase::addDatabase("QSQLITE", "journal").setDatabaseName(file);
    }
    ~Connection() override { QSqlDatabase::removeDatabase("journal"); }

    static Error execute(const QString &statement)
    {
        QSqlQuery query(QSqlDatabase::database("journal"));
        return query.exec(statement) ? Error() : Error(query.lastError().text());
    }
};

} // namespace

/// Services that own the thread-bound objects of real applications.
class tst_Resources : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void init() { Warnings::watch(); }
    void cleanup() { Warnings::verify(); }

    // Else the tests for leaks would pass whatever leaked.
    void theMeasuresMove()
    {
        const int threads = threadCount();
        const int handles = steadyHandleCount();
        const qint64 heap = heapInUse();
        QFile file(QCoreApplication::applicationFilePath());
        QVERIFY(file.open(QIODevice::ReadOnly));
        QCOMPARE_GT(handleCount(), handles);
        const QByteArrayList blocks{QByteArray(1 << 10, 'a'), QByteArray(8 << 20, 'b')};
        QCOMPARE_GT(heapInUse(), heap + blocks.back().size());
        const RunningThread thread;
        QCOMPARE_GT(threadCount(), threads);
    }

    void timersAndSocketsLiveAndDieOnTheirThread()
    {
        const Log log;
        const auto start = [log](const Context &context) {
            auto *server = new QTcpServer(context.scope());
            auto *socket = new QTcpSocket(context.scope());
            auto *timer = new QTimer(context.scope());
            for (QObject *object : context.scope()->children()) {
                connect(object, &QObject::destroyed,
                        [log] { log.add("deleted on " + QThread::currentThread()->objectName()); });
            }
            if (!server->listen(QHostAddress::LocalHost))
                return Error(server->errorString());
            connect(server, &QTcpServer::newConnection, timer, [timer] { timer->start(1ms); });
            connect(timer, &QTimer::timeout, timer, [log] { log.add("tick"); });
            socket->connectToHost(server->serverAddress(), server->serverPort());
            return Error();
        };
        Controller controller;
        VERIFY_OK(launch(controller, {{.name = "net", .start = start}}));
        WAIT_UNTIL(log.count("tick") > 2);
        QCOMPARE(shutDown(controller), Outcome());
        QCOMPARE(log.text("deleted"), "deleted on net, deleted on net, deleted on net");
    }

    void aDatabaseConnectionSurvivesAHundredRestarts()
    {
        Warnings::expectAbout("journal");
        const QTemporaryDir directory;
        const Counter writes;
        const Shared<int> handlesAtFirst, handlesAtLast;
        const auto start = [=, file = directory.filePath("journal.db")](const Context &context) {
            new Connection(file, context.scope());
            for (const char *statement :
                 {"PRAGMA synchronous = OFF", "CREATE TABLE IF NOT EXISTS runs (n)",
                  "INSERT INTO runs VALUES (1)"}) {
                if (const Error error = Connection::execute(statement))
                    return Error(Error::Kind::Permanent, statement, error);
            }
            (writes.next() <= 10 ? handlesAtFirst : handlesAtLast).set(handleCount());
            return writes.value() <= 100 ? startsThenFails()(context) : Error();
        };
        Controller controller;
        VERIFY_OK(
            launch(controller, {{.name = "journal", .start = start, .restartPolicy = retry(100)}}));
        WAIT_COMPARE(writes.value(), 101);
        QCOMPARE(shutDown(controller), Outcome());
        QCOMPARE(QSqlDatabase::connectionNames(), QStringList());
        // Helper threads come and go, so allow for a few; a leak would take one for each run.
        QVERIFY(handlesAtLast.get() < handlesAtFirst.get() + 20);
    }

    void controllersLeaveNoThreadOrHandleBehind()
    {
        const int threads = threadCount();
        const int handles = handleCount();
        for (int round = 0; round < 20; ++round) {
            Controller controller({.handleSignals = true});
            VERIFY_OK(controller.addHealthCheck({.name = "disk", .check = returns()}));
            VERIFY_OK(bringUp(
                controller,
                {idle("db"), {.name = "loop", .run = untilCancelled(), .status = returns()}}));
            QVERIFY(refresh(controller));
        }
        WAIT_UNTIL(threadCount() < threads + 10);
        WAIT_UNTIL(handleCount() < handles + 10);
    }
};

QTEST_GUILESS_MAIN(tst_Resources)
#include "tst_resources.moc"
