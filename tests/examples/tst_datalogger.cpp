// The data logger's window over its real services and a real Redis server, used as a person would.
// Set STEWARD_SCREENSHOTS to a directory to get a picture of each state.

#include "exampleprocess.h"
#include "redisserver.h"
#include "window/mainwindow.h"
#include "window/savingdialog.h"
#include "window/settingsdialog.h"
#include "window/statuslabel.h"

#include <Steward/ServiceTreeModel>

#include <QAction>
#include <QDialogButtonBox>
#include <QLineEdit>
#include <QProgressBar>
#include <QPushButton>
#include <QScopeGuard>
#include <QSqlError>
#include <QSqlQuery>
#include <QToolButton>
#include <QTreeWidget>

using namespace Testing;

namespace {

void screenshot(QWidget *widget, const QString &name)
{
    if (const QString directory = qEnvironmentVariable("STEWARD_SCREENSHOTS"); !directory.isEmpty())
        QVERIFY(widget->grab().save(directory + '/' + name + ".png"));
}

// The first column of the result, through a connection of the test's own.
QStringList runSql(const QString &file, const QString &statement)
{
    const auto remove = qScopeGuard([] { QSqlDatabase::removeDatabase("test"); });
    QSqlDatabase connection = QSqlDatabase::addDatabase("QSQLITE", "test");
    connection.setDatabaseName(file);
    connection.open();
    QSqlQuery query(statement, connection);
    QStringList column;
    while (query.next())
        column.append(query.value(0).toString());
    return query.lastError().isValid() ? QStringList{query.lastError().text()} : column;
}

struct Desk
{
    explicit Desk(const QString &password = RedisServer::Password)
        : logger({"127.0.0.1", server.settings().port, password})
    {
        VERIFY_OK(logger.addServices(file));
        window = std::make_unique<MainWindow>(&logger);
        status = window->findChild<StatusLabel *>();
        // The label's own connection came first, so this sees everything that it shows.
        QObject::connect(&controller, &Controller::serviceChanged, status,
                         [this] { timesGreen += color() == StatusLabel::Green; });
        window->show();
        VERIFY_OK(controller.start());
    }

    QColor color() const { return status->palette().color(QPalette::Window); }
    bool shows(const QColor &wanted, const QString &text) const
    {
        return color() == wanted && status->text().contains(text);
    }
    bool isLogging() const { return shows(StatusLabel::Green, "Everything is working"); }

    void click(const QString &text) const
    {
        const auto buttons = window->findChildren<QToolButton *>();
        const auto button = std::ranges::find_if(buttons, [&](const QToolButton *candidate) {
            return candidate->defaultAction() && candidate->defaultAction()->text() == text;
        });
        QVERIFY2(button != buttons.end(), qPrintable(text));
        WAIT_UNTIL((*button)->isEnabled());
        QTest::mouseClick(*button, Qt::LeftButton);
    }

    void enterPassword(const QString &password) const
    {
        click("Settings…");
        auto *dialog = window->findChild<SettingsDialog *>();
        QVERIFY(dialog);
        const auto fields = dialog->findChildren<QLineEdit *>(Qt::FindDirectChildrenOnly);
        fields.last()->setText(password);
        screenshot(dialog, "settings");
        dialog->findChild<QDialogButtonBox *>()->button(QDialogButtonBox::Ok)->click();
    }

    QString firstRow() const
    {
        const QTreeWidgetItem *row = window->findChild<QTreeWidget *>()->topLevelItem(0);
        return row ? row->text(0) + ' ' + row->text(1) + ' ' + row->text(2) : QString();
    }

    QString serviceCell(int row, int column) const
    {
        const QAbstractItemModel *model = window->findChild<QTreeView *>("services")->model();
        return model->index(row, column).data().toString();
    }

    QStringList stored() const { return runSql(file, "SELECT id FROM samples ORDER BY number"); }

    // Every sample that the server has is stored once, in order, and acknowledged.
    void verifyCaughtUp(int count) const
    {
        WAIT_COMPARE(stored().size(), count);
        QCOMPARE(stored(), server.ids());
        WAIT_COMPARE(server.pending(), 0);
    }

    // Lets through the calls that wait for the database now, and holds back later ones.
    void stepDatabase()
    {
        const Gate previous = std::exchange(gate, Gate());
        logger.database().post([next = gate](Database &) { next.pass(); });
        previous.open();
        BLOCK_UNTIL(gate.isReached());
    }

    // The reader has the samples in hand, and waits for the database until `gate` opens.
    void holdASaveOf(int count)
    {
        stepDatabase();
        server.produce(count);
        WAIT_COMPARE(infoOf(controller, "reader").progressText,
                     QString("Saved 0 of %1 samples").arg(count));
    }

    ~Desk() { gate.open(); }
    Q_DISABLE_COPY_MOVE(Desk)

    QTemporaryDir directory;
    QString file = directory.filePath("samples.sqlite");
    RedisServer server;
    Gate gate;
    Logger logger;
    Controller &controller = logger.controller();
    int timesGreen = 0;
    std::unique_ptr<MainWindow> window;
    StatusLabel *status = nullptr;
};

} // namespace

class TestDataLogger : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void init()
    {
        Warnings::watch();
        Warnings::allow("XDG_RUNTIME_DIR|This plugin does not support"); // the offscreen platform
    }

    void cleanup() { Warnings::verify(); }

    void aWrongPasswordCanBeCorrected_data()
    {
        QTest::addColumn<QString>("password");
        QTest::newRow("wrong") << "guess";
        QTest::newRow("none") << "";
    }

    void aWrongPasswordCanBeCorrected()
    {
        QFETCH(QString, password);
        Warnings::expectAbout("wrong password");
        Desk desk(password);
        desk.server.produce(10);
        WAIT_COMPARE(desk.controller.state(), Controller::State::UnableToStart);
        WAIT_UNTIL(desk.shows(StatusLabel::Red, "reader: wrong password"));
        QCOMPARE(desk.timesGreen, 0);
        screenshot(desk.window.get(), "wrong-password");

        desk.enterPassword(RedisServer::Password);

        WAIT_UNTIL(desk.isLogging());
        QCOMPARE(desk.controller.state(), Controller::State::Running);
        desk.verifyCaughtUp(10);
        WAIT_COMPARE(desk.firstRow(), "temperature 10 10");
        screenshot(desk.window.get(), "logging");
    }

    void aServerKilledBeforeTheAcknowledgementCostsNothing()
    {
        Warnings::expectAbout("reader");
        Desk desk;
        WAIT_UNTIL(desk.isLogging());
        desk.holdASaveOf(700);

        desk.server.kill();
        desk.gate.open();
        WAIT_UNTIL(desk.shows(StatusLabel::Red, "reader: "));
        QCOMPARE(desk.stored().size(), 500);
        screenshot(desk.window.get(), "server-killed");

        QVERIFY(desk.server.start());
        desk.server.produce(10);
        WAIT_UNTIL(desk.isLogging());
        desk.verifyCaughtUp(710);
    }

    void aRestartOfTheDatabaseWaitsForTheSave()
    {
        Desk desk;
        WAIT_UNTIL(desk.isLogging());
        const Recorder recorder(desk.controller);
        desk.holdASaveOf(2000);

        desk.click("Restart database");
        WAIT_UNTIL(desk.serviceCell(2, ServiceTreeModel::StateColumn) == "Stopping");
        WAIT_UNTIL(!desk.isLogging());
        screenshot(desk.window.get(), "database-restarting");
        desk.gate.open();

        for (const char *name : {"reader", "summary"})
            WAIT_UNTIL(recorder.transitions(name).endsWith("Stopping Waiting Starting Running"));
        WAIT_UNTIL(desk.isLogging());
        desk.server.produce(10);
        desk.verifyCaughtUp(2010);
    }

    void isNeverGreenWhileInsertsFail_data()
    {
        QTest::addColumn<QString>("table");
        QTest::newRow("samples") << "samples";
        QTest::newRow("totals") << "totals";
    }

    void isNeverGreenWhileInsertsFail()
    {
        QFETCH(QString, table);
        Warnings::expectAbout("database");
        Warnings::allowAbout("reader");
        Warnings::allowAbout("summary");
        Desk desk;
        WAIT_UNTIL(desk.isLogging());
        QCOMPARE(runSql(desk.file, "CREATE TRIGGER refuse BEFORE INSERT ON " + table
                                       + " BEGIN SELECT RAISE(FAIL, '<b>disk</b> is full'); END"),
                 QStringList());

        desk.server.produce(10);
        WAIT_UNTIL(
            desk.shows(StatusLabel::Red, "<b>disk</b> is full")
            && desk.status->text().startsWith("Needs attention · database: ")
            && desk.serviceCell(0, ServiceTreeModel::MessageColumn).endsWith("<b>disk</b> is full")
            && desk.serviceCell(1, ServiceTreeModel::StateColumn) == "Waiting");
        desk.timesGreen = 0;
        QCOMPARE(desk.status->textFormat(), Qt::PlainText);
        screenshot(desk.window.get(), "inserts-fail");

        // The database opens well each time, and fails again at the next insert.
        WAIT_UNTIL(infoOf(desk.controller, "database").totalRestarts >= 2);
        QCoreApplication::processEvents();
        QCOMPARE(desk.timesGreen, 0);
        QCOMPARE(desk.stored().size() + desk.server.pending(), 10);

        QCOMPARE(runSql(desk.file, "DROP TRIGGER refuse"), QStringList());
        desk.click("Restart database");
        WAIT_UNTIL(desk.isLogging());
        desk.verifyCaughtUp(10);
        WAIT_COMPARE(desk.firstRow(), "temperature 10 10");
    }

    void disconnectLastsUntilConnect()
    {
        Desk desk;
        desk.server.produce(5);
        WAIT_UNTIL(desk.isLogging());
        desk.verifyCaughtUp(5);

        desk.click("Disconnect");
        WAIT_COMPARE(stateOf(desk.controller, "reader"), ServiceState::Off);
        desk.server.produce(5);
        desk.enterPassword(RedisServer::Password);
        desk.click("Restart database");
        WAIT_UNTIL(infoOf(desk.controller, "database").totalRestarts == 1
                   && stateOf(desk.controller, "summary") == ServiceState::Running);
        WAIT_UNTIL(desk.shows(StatusLabel::Amber, "Not ready · reader"));
        QCOMPARE(stateOf(desk.controller, "reader"), ServiceState::Off);
        QCOMPARE(desk.stored().size(), 5);
        screenshot(desk.window.get(), "disconnected");

        desk.click("Connect");
        WAIT_UNTIL(desk.isLogging());
        desk.verifyCaughtUp(10);
    }

    void oddSamplesAreStoredAsTheyCame()
    {
        Desk desk;
        const QString sensor = "<b>'); DROP TABLE samples; --";
        desk.server.command({"XADD", "samples", "*", "value", "warm", "sensor", sensor});
        WAIT_COMPARE(desk.firstRow(), sensor + " 1 warm");

        desk.server.command({"XADD", "samples", "*", "colour", "blue"});
        desk.verifyCaughtUp(2);
        WAIT_UNTIL(desk.isLogging());
    }

    void quittingDuringASaveShowsProgressAndFinishesIt()
    {
        Desk desk;
        WAIT_UNTIL(desk.isLogging());
        auto *saving = desk.window->findChild<SavingDialog *>();
        desk.holdASaveOf(2000);
        QVERIFY(!saving->isVisible());

        QVERIFY(!desk.window->close());
        WAIT_UNTIL(saving->isVisible());
        while (desk.stored().isEmpty() && desk.controller.state() == Controller::State::Stopping)
            desk.stepDatabase();
        WAIT_COMPARE(saving->findChild<QProgressBar *>()->value(), 25);
        QCOMPARE(saving->findChild<QLabel *>()->text(), "Saved 500 of 2000 samples");
        QTest::keyClick(saving, Qt::Key_Escape);
        QVERIFY(saving->isVisible());
        QCOMPARE(desk.server.pending(), 1500);
        QVERIFY(desk.shows(StatusLabel::Grey, "Shutting down"));
        screenshot(saving, "saving");
        screenshot(desk.window.get(), "quitting");
        desk.gate.open();

        QCOMPARE(awaitOutcome(desk.controller), Outcome());
        QVERIFY(!saving->isVisible());
        QVERIFY(desk.window->close());
        desk.verifyCaughtUp(2000);
        QCOMPARE(runSql(desk.file, "SELECT count FROM totals"), QStringList{"2000"});
    }

    void theProgramLogsUntilItIsToldToEnd()
    {
        const RedisServer server;
        server.produce(10);
        qputenv("REDISCLI_AUTH", RedisServer::Password);
        ExampleProcess program({"--port", QString::number(server.settings().port)});
        qunsetenv("REDISCLI_AUTH");
        // The log of writes appears once the program has set the file up.
        const QString file = program.filePath("samples.sqlite");
        WAIT_UNTIL(QFile::exists(file + "-wal"));
        WAIT_COMPARE(runSql(file, "SELECT id FROM samples ORDER BY number"), server.ids());

        program.send(SIGTERM);

        QCOMPARE(program.exitCode(), 0);
        QCOMPARE(server.pending(), 0);
        QCOMPARE(runSql(file, "SELECT count FROM totals"), QStringList{"10"});
    }
};

QTEST_MAIN(TestDataLogger)
#include "tst_datalogger.moc"
