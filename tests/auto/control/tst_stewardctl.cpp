// The program, against a controller whose thread delivers no events all the while.

#include "api/inspection.h"
#include "files.h"
#include "services.h"
#include "stewardctl.h"
#include "testing.h"

#include <Steward/Control>
#include <Steward/Logbook>
#include <Steward/Supervisor>

#include <QJsonArray>
#include <QJsonDocument>
#include <QTemporaryDir>

using namespace Testing;

namespace {

struct Application
{
    QString ctl(const QStringList &arguments) const { return Stewardctl(arguments, path).result(); }

    bool becomesReady() const
    {
        return blockUntil([this] { return controller.isReady(); });
    }

    QTemporaryDir folder;
    QString path = folder.filePath("control");
    Supervisor children;
    Controller controller{{.shutdownTimeout = Patience}};
    ControlSocket socket{controller, path};
};

// Its `start` gives what the test has set.
Service startsWith(const QString &name, const Shared<Error> &result)
{
    return {.name = name, .start = [result](const Context &) { return result.get(); }};
}

#ifdef WITH_LOGBOOK
QMap<QString, QByteArray> filesIn(const QTemporaryDir &folder)
{
    QMap<QString, QByteArray> files;
    for (const QString &name : QDir(folder.path()).entryList(QDir::Files))
        files[name] = contentsOf(folder.filePath(name));
    return files;
}

void recordAFailure(const QString &file)
{
    Warnings::allowAbout("pump");
    Application app;
    std::optional<Logbook> logbook(std::in_place, app.controller, LogbookOptions{.file = file});
    const Shared<Error> result;
    Service pump = startsWith("pump", result);
    pump.importance = Importance::Optional; // so that the end is clean
    VERIFY_OK(bringUp(app.controller, {pump}));
    result.set(Error("dry\x1b"));
    VERIFY_MATCH(app.ctl({"restart", "pump"}), "exit 1$");
    shutDown(app.controller);
    const auto hasEndedWell = [](const QList<LogbookEntry> &entries) {
        return !entries.isEmpty() && entries.back().kind == LogbookEntry::Kind::Stopped
               && entries.back().health == Health::Ok;
    };
    WAIT_UNTIL(hasEndedWell(logbook->entries({}, {}).result()));
    logbook.reset();
    BLOCK_UNTIL(!QFile::exists(file + ".lock")); // A slow disk outlasts the destructor.
}
#endif

} // namespace

class TestStewardctl : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void init() { Warnings::watch(); }
    void cleanup() { Warnings::verify(); }

    void mistakeNamesItsCure_data()
    {
        QTest::addColumn<QString>("cure");
        QTest::newRow("") << "name a command";
        QTest::newRow("dance") << "no command 'dance'; see --help";
        QTest::newRow("status --dance") << "Unknown option 'dance'. See --help";
        QTest::newRow("status") << "--socket PATH, or in STEWARD_SOCKET";
        QTest::newRow("restart") << "usage: stewardctl restart NAME";
        QTest::newRow("stop a b") << "usage: stewardctl stop NAME";
        QTest::newRow("watch --json") << "watch has no --json";
        QTest::newRow("log --since 12 file") << "such as 30s, 10m, 12h or 7d, not '12'";
    }

    void mistakeNamesItsCure()
    {
        QFETCH(QString, cure);
        VERIFY_MATCH(Stewardctl(QProcess::splitCommand(QString(QTest::currentDataTag()))).result(),
                     "^stewardctl: .*" + cure + ".*\nexit 2$");
    }

    void hasHelp()
    {
        VERIFY_MATCH(Stewardctl({"--help"}).result(), "(?s)^Usage: stewardctl.*exit 0$");
        VERIFY_MATCH(Stewardctl({"--version"}).result(), "^stewardctl [0-9.]+\nexit 0$");
    }

    void saysThatNothingRuns()
    {
        const QTemporaryDir folder;
        VERIFY_MATCH(Stewardctl({"status", "--socket", folder.filePath("none")}).result(),
                     "no socket at '.*/none'; is the application running.\nexit 3$");
    }

    void statusShowsTheTree()
    {
        Application app;
        VERIFY_OK(app.children.attach(idle("bob")));
        VERIFY_OK(app.children.attach(idle("alice")));
        VERIFY_OK(app.controller.addHealthCheck(
            {.name = "disk", .check = returns(CheckResult(Health::Degraded, "nearly full"))}));
        VERIFY_OK(bringUp(app.controller, {app.children.asService("accounts"), idle("pump")}));
        BLOCK_UNTIL(infoOf(app.children, "alice").ready && infoOf(app.children, "bob").ready);
        QVERIFY(refresh(app.controller));
        QVERIFY(app.becomesReady());
        QCOMPARE(app.ctl({"status"}), "Ready, but degraded\n\n"
                                      "NAME STATE HEALTH RESTARTS DETAILS\n"
                                      "accounts Running Ok 0\n"
                                      "  accounts/bob Running Ok 0\n"
                                      "  accounts/alice Running Ok 0\n"
                                      "pump Running Ok 0\n"
                                      "disk (check) Degraded - nearly full\n"
                                      "exit 0");

        Stewardctl json({"status", "--json"}, app.path);
        QCOMPARE(json.exitCode(), 0);
        const QJsonDocument status = QJsonDocument::fromJson(json.output().toUtf8());
        QCOMPARE(status["ready"], true);
        QCOMPARE(status["services"][0]["children"][1]["name"], "accounts/alice");
        QCOMPARE(status["checks"][0]["health"], "Degraded");
    }

    void statusGivesCausesAsPlainText()
    {
        Warnings::allowAbout("pump");
        Application app;
        const QString why = QString("dry\x1b[2J\n") + QChar(0x9b) + QChar(0x202e) + " é";
        VERIFY_OK(launch(
            app.controller,
            {{.name = "pump\a", .start = returns(Error(why)), .restartPolicy = retry(3, Never)}}));
        BLOCK_UNTIL(stateOf(app.controller, "pump\a") == ServiceState::Backoff);
        VERIFY_MATCH(app.ctl({"status"}),
                     R"(^Not ready: pump\\u0007\n\n.*\npump\\u0007 Backoff Unhealthy 1 )"
                     R"(dry\\u001b\[2J\\n\\u009b\\u202e é; retry in \d+\.\d s\nexit 1$)");

        Stewardctl json({"status", "--json"}, app.path);
        QCOMPARE(json.exitCode(), 1);
        QVERIFY(!json.output().contains(QChar(0x9b)));
        QCOMPARE(QJsonDocument::fromJson(json.output().toUtf8())["notReady"][0]["message"], why);
    }

    void ordersReachChildren()
    {
        Application app;
        VERIFY_OK(app.children.attach(idle("dev/tty")));
        VERIFY_OK(bringUp(app.controller, {app.children.asService("a/b")}));
        BLOCK_UNTIL(infoOf(app.children, "dev/tty").ready);
        const QString name = "a/b/dev/tty";

        QCOMPARE(app.ctl({"restart", name}), name + " is Running\nexit 0");
        QCOMPARE(infoOf(app.children, "dev/tty").totalRestarts, 1);
        QCOMPARE(app.ctl({"stop", name}), name + " is Off\nexit 0");
        QCOMPARE(stateOf(app.children, "dev/tty"), ServiceState::Off);
        VERIFY_MATCH(app.ctl({"restart", name}), "switched off; use `stewardctl start`\nexit 1$");
        QCOMPARE(app.ctl({"start", name}), name + " is Running\nexit 0");
        QVERIFY(infoOf(app.children, "dev/tty").ready);
        VERIFY_MATCH(app.ctl({"stop", "a/b/c"}), "no service has the name 'a/b/c'.*\nexit 1$");
    }

    void restartTellsOfAFailedStop()
    {
        Warnings::expectAbout("unsaved");
        Application app;
        VERIFY_OK(bringUp(app.controller, {{.name = "till", .stop = returns(Error("unsaved"))}}));
        VERIFY_MATCH(app.ctl({"restart", "till"}),
                     "it is Running, but its last run ended badly: unsaved\nexit 1$");
    }

    void orderSaysWhyNot()
    {
        for (const char *name : {"pump", "valve", "leaky", "fixed"})
            Warnings::allowAbout(name);
        Application app;
        const Shared<Error> result;
        Service valve = startsWith("valve", result);
        valve.restartPolicy = retry(3, Never);
        VERIFY_OK(bringUp(app.controller,
                          {startsWith("pump", result),
                           valve,
                           {.name = "tap", .dependsOn = {"pump"}, .start = returns()},
                           {.name = "leaky", .start = returns(), .stop = returns(Error("drips"))},
                           {.name = "fixed", .start = returns(), .noRestartReason = "welded"}}));
        result.set(Error("dry"));
        QCOMPARE(app.ctl({"restart", "pump"}),
                 "stewardctl: restart pump: it has failed: dry\nexit 1");
        VERIFY_MATCH(app.ctl({"restart", "valve"}), "will be retried: dry\nexit 1$");
        VERIFY_MATCH(app.ctl({"start", "tap"}), "it is Waiting: .*pump.*\nexit 1$");
        VERIFY_MATCH(app.ctl({"stop", "leaky"}), "drips\nexit 1$");
        VERIFY_MATCH(app.ctl({"restart", "fixed"}), "welded\nexit 1$");
    }

    void orderWaits()
    {
        Application app;
        const Gate gate;
        const auto open = qScopeGuard([&] { gate.open(); });
        VERIFY_OK(launch(app.controller,
                         {{.name = "pump", .autoStart = false, .start = blocksAt(gate)}}));
        Stewardctl patient({"start", "pump"}, app.path);
        BLOCK_UNTIL(patient.errors().startsWith("stewardctl: waiting; pump is Starting"));
        // A busy machine may not have answered at all by then.
        VERIFY_MATCH(
            app.ctl({"start", "pump", "--timeout", "1s"}),
            "gave up waiting after 1 s; pump is Starting.*\nexit 1$|within 1 s.*\nexit 3$");
        gate.open();
        QCOMPARE(patient.exitCode(), 0);
        QCOMPARE(patient.output(), "pump is Running\n");
    }

    void shutdownEndsAWait()
    {
        Application app;
        VERIFY_OK(launch(app.controller,
                         {{.name = "pump", .autoStart = false, .start = untilCancelled()}}));
        Stewardctl order({"start", "pump"}, app.path);
        BLOCK_UNTIL(stateOf(app.controller, "pump") == ServiceState::Starting);
        app.controller.stop();
        VERIFY_MATCH(order.result(), "start pump: shutdown has begun\nexit 1$");
    }

    void watchFollowsToTheEnd()
    {
        Warnings::allowAbout("pump");
        Application app;
        const Shared<Error> result;
        VERIFY_OK(bringUp(app.controller, {startsWith("pump", result)}));
        Stewardctl watch({"watch"}, app.path);
        BLOCK_UNTIL(watch.output().contains("pump  Running\n"));
        result.set(Error("dry"));
        VERIFY_MATCH(app.ctl({"restart", "pump"}), "exit 1$");
        BLOCK_UNTIL(watch.output().contains("(application)  Not ready"));
        app.controller.stop();
        VERIFY_MATCH(watch.result(), "(?s)pump Requested: an operator asked for a restart\n"
                                     ".*pump Starting\n.*pump Failed for good: dry\n"
                                     ".*\\(application\\) Ended by Stop\nexit 0$");
    }

    void stacksSayWhatEachThreadExecutes()
    {
        Application app;
        const Gate gate;
        const auto open = qScopeGuard([&] { gate.open(); });
        VERIFY_OK(
            launch(app.controller, {{.name = "pump", .start = blocksAt(gate)},
                                    {.name = "off", .autoStart = false, .start = returns()}}));
        BLOCK_UNTIL(gate.isReached());
        VERIFY_MATCH(app.ctl({"stacks"}), "^\\(main thread\\): in no callback\npump: .*start.*\n"
                                          "stewardctl: .*traceHangs.*\nexit 0$");
        VERIFY_MATCH(app.ctl({"stacks", "off"}), "it is not running\nexit 1$");
        VERIFY_MATCH(app.ctl({"stacks", "pum"}), "no service has the name.*\nexit 1$");
    }

    void slowStackHoldsNoOtherCommandUp()
    {
        Application app;
        const Gate gate;
        const auto open = qScopeGuard([&] { gate.open(); });
        Detail::setStackTracer(*Detail::GroupRef::of(&app.controller), [gate](auto) {
            gate.pass();
            return QStringList{"inner", "outer"};
        });
        VERIFY_OK(bringUp(app.controller, {idle("pump")}));
        QVERIFY(app.becomesReady());
        Stewardctl stacks({"stacks", "pump"}, app.path);
        BLOCK_UNTIL(gate.isReached());
        VERIFY_MATCH(app.ctl({"status"}), "exit 0$");
        gate.open();
        VERIFY_MATCH(stacks.result(), "^pump: .*\n    inner\n    outer\nexit 0$");
    }

#ifdef WITH_LOGBOOK
    void logNeedsNoApplication()
    {
        const QTemporaryDir folder;
        const QString file = folder.filePath("logbook");
        recordAFailure(file);
        const auto before = filesIn(folder);

        VERIFY_MATCH(Stewardctl({"log", "--since", "12h", file}).result(),
                     "(?s)^\\(application\\) Started.*pump Running.*pump Failed for good: dry"
                     ".*\\(application\\) Stopped.*\nexit 0$");
        QCOMPARE(Stewardctl({"log", "--failures", file}).result(),
                 "pump Failed for good: dry\\u001b\nexit 0");
        BLOCK_UNTIL(Stewardctl({"log", "--since", "1s", file}).result()
                    == "stewardctl: no entries\nexit 0");
        QCOMPARE(filesIn(folder), before);
    }

    // SQLite would take this for what a crash has left, and clear it away.
    void logRepairsNothing()
    {
        const QTemporaryDir folder;
        const QString file = folder.filePath("logbook");
        recordAFailure(file);
        writeFile(file + "-journal", QByteArray(1024, 'x'));
        const auto before = filesIn(folder);
        VERIFY_MATCH(Stewardctl({"log", "--failures", file}).result(), "^pump Failed.*\nexit 0$");
        QCOMPARE(filesIn(folder), before);
    }

    void logRefusesOtherFiles()
    {
        const QTemporaryDir folder;
        writeFile(folder.filePath("notes"), "Buy milk.");
        const auto before = filesIn(folder);
        VERIFY_MATCH(Stewardctl({"log", folder.filePath("notes")}).result(),
                     "^stewardctl: .*not a logbook\nexit 3$");
        VERIFY_MATCH(Stewardctl({"log", folder.filePath("none")}).result(),
                     "^stewardctl: .*no such file\nexit 3$");
        QCOMPARE(filesIn(folder), before);
    }
#else
    void logSaysWhatItLacks()
    {
        VERIFY_MATCH(Stewardctl({"log", "file"}).result(), "needs Steward::Logbook.*\nexit 3$");
    }
#endif
};

QTEST_GUILESS_MAIN(TestStewardctl)

#include "tst_stewardctl.moc"
