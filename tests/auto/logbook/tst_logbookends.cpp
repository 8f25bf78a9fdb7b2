// Which ends are recorded as clean, and how the others are counted.

#include "logbooks.h"

#include <QLoggingCategory>
#include <QProcess>

using namespace Testing;

class tst_LogbookEnds : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void initTestCase()
    {
        QLoggingCategory::setFilterRules("steward.*=false\nsteward.logbook=true");
    }

    void init()
    {
        Warnings::watch();
        m_folder.emplace();
        m_file = m_folder->filePath("logbook");
    }

    void cleanup()
    {
        kill();
        Warnings::verify();
    }

    void anOrdinaryEndIsClean_data()
    {
        QTest::addColumn<QString>("way");
        for (const char *way :
             {"Steward::exec()", "Qt's exec()", "waitForStopped()", "stop() and exit()",
              "only the destructors", "blocks, and the logbook goes first",
              "blocks, and the controller goes first", "blocks, and calls exit()"}) {
            QTest::newRow(way) << way;
        }
    }

    void anOrdinaryEndIsClean()
    {
        QFETCH(QString, way);
        start(way);
        QVERIFY(m_program.waitForFinished());
        QCOMPARE(m_program.exitStatus(), QProcess::NormalExit);
        QCOMPARE(m_program.exitCode(), 0);
        const Entries entries = entriesIn(m_file);
        QCOMPARE(spansOf(entries), "Started, Stopped");
        QVERIFY2(entries.back().health == Health::Ok, qPrintable(entries.back().message));
        QCOMPARE(crashesInARow(), 0);
    }

    void aStopThatIsNeverTakenUpIsAFailure_data()
    {
        QTest::addColumn<int>("syncDelay");
        QTest::newRow("fast disk") << 0;
#ifdef Q_OS_LINUX
        QTest::newRow("a disk that hangs") << 3'600'000;
#endif
    }

    void aStopThatIsNeverTakenUpIsAFailure()
    {
        QFETCH(int, syncDelay);
        start("freezes", syncDelay);
        BLOCK_UNTIL((contentsOf(m_file + ".lock") + contentsOf(m_file)).contains("not respond"));
        kill();
        QCOMPARE(crashesInARow(), 1);
        const Entries entries = entriesAtNextStart(m_file);
        QCOMPARE(spansOf(entries), "Started, Stopped");
        QCOMPARE(entries.back().health, Health::Unhealthy);
        QCOMPARE(entries.back().errorKind, Error::Kind::Unhealthy);
        QCOMPARE(entries.back().causes, QStringList("the controller's thread did not respond"));
    }

    // On the slow disk, the process exits before the database has been put right.
    void aStopThatIsTakenUpLateIsClean_data()
    {
        QTest::addColumn<int>("syncDelay");
        QTest::newRow("fast disk") << 0;
#ifdef Q_OS_LINUX
        QTest::newRow("slow disk") << 50;
#endif
    }

    void aStopThatIsTakenUpLateIsClean()
    {
        QFETCH(int, syncDelay);
        start("freezes", syncDelay);
        BLOCK_UNTIL(contentsOf(m_file).contains("not respond"));
        QCOMPARE(crashesInARow(), 1);
        m_program.closeWriteChannel();
        QVERIFY(m_program.waitForFinished());
        const Entries entries = entriesIn(m_file);
        QCOMPARE(spansOf(entries), "Started, Stopped");
        QCOMPARE(entries.back().health, Health::Ok);
        QCOMPARE(entries.back().causes, QStringList());
        QCOMPARE(entriesAtNextStart(m_file), entries);
    }

    void aStopWhileLivenessFailsIsAFailure_data()
    {
        QTest::addColumn<Importance>("importance");
        QTest::addColumn<bool>("recovers");
        QTest::addColumn<QString>("reason");
        QTest::newRow("failing") << Importance::Required << false
                                 << ": liveness was failing (pump: jammed)";
        QTest::newRow("recovered") << Importance::Required << true << "";
        QTest::newRow("optional") << Importance::Optional << false << "";
    }

    void aStopWhileLivenessFailsIsAFailure()
    {
        QFETCH(Importance, importance);
        QFETCH(bool, recovers);
        QFETCH(QString, reason);
        const Shared<CheckResult> answer({Health::Unhealthy, "jammed"});
        Service pump = idle("pump");
        pump.liveness = answers(answer);
        pump.importance = importance;
        Controller controller;
        const Logbook logbook(controller, {.file = m_file});
        VERIFY_OK(bringUp(controller, {pump}));
        QVERIFY(refresh(controller));
        entriesOf(logbook);
        if (recovers) {
            answer.set({});
            QVERIFY(refresh(controller));
        }
        QCOMPARE(shutDown(controller), Outcome());

        const LogbookEntry end = entriesOf(logbook).constLast();
        QCOMPARE(end.message, "stopped on request" + reason);
        QCOMPARE(end.health, reason.isEmpty() ? Health::Ok : Health::Unhealthy);
    }

    void badEndsAreCountedUntilACleanOne()
    {
        QCOMPARE(crashesInARow(), 0);
        QVERIFY(!QFile::exists(m_file));
        for (int crashes = 1; crashes <= 3; ++crashes) {
            QVERIFY(crash());
            QCOMPARE(crashesInARow(), crashes);
        }
        {
            Controller controller;
            const Logbook logbook(controller, {.file = m_file});
            VERIFY_OK(controller.start());
            QCOMPARE(logbook.crashesInARow(), 3);
            controller.stopWithError(Error("enough"));
            awaitOutcome(controller);
        }
        QCOMPARE(crashesInARow(), 4);
        runCleanly();
        QCOMPARE(crashesInARow(), 0);
        QVERIFY(crash());
        QCOMPARE(crashesInARow(), 1);

        entriesAtNextStart(m_file); // whose logbook is destroyed before its controller
        QCOMPARE(crashesInARow(), 0);
    }

    void crashesThatNeverReachedTheDatabaseCount()
    {
#ifndef Q_OS_LINUX
        QSKIP("The tests cannot slow this system's disk");
#endif
        for (int crashes = 1; crashes <= 3; ++crashes) {
            QVERIFY(crash("crashes with nothing written", 3'600'000));
            QCOMPARE(crashesInARow(), crashes);
        }
    }

    void aProcessThatRunsHasNotCrashed()
    {
        start("runs on");
        BLOCK_UNTIL(contentsOf(m_file).contains("ServiceChanged"));
        QCOMPARE(crashesInARow(), 0);
        kill();
        QCOMPARE(crashesInARow(), 1);
    }

    void crashesDoNotAddUpWhenTheCleanEndsBetweenThemAreDeleted()
    {
        for (int round = 0; round < 2; ++round) {
            QVERIFY(crash());
            runCleanly();
        }
        QCOMPARE(Sqlite(m_file)("DELETE FROM entries WHERE kind != 'EndedUncleanly'"), "");
        QVERIFY(crash());
        QCOMPARE(crashesInARow(), 1);
    }

    void aFileThatCannotBeReadCountsNoCrashes()
    {
        writeFile(m_file, "shopping list");
        Controller controller;
        const Logbook logbook(controller, {.file = m_file});
        QCOMPARE(logbook.crashesInARow(), 0);
        QVERIFY(logbook.error().message().contains("not a logbook"));
    }

private:
    void start(const QString &way, int syncDelay = 0)
    {
        QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
        environment.insert("SYNC_DELAY", QString::number(syncDelay));
        m_program.setProcessEnvironment(environment);
        m_program.start(ENDING_PROGRAM, {m_file, way});
    }

    void kill()
    {
        m_program.kill();
        m_program.waitForFinished();
    }

    bool crash(const QString &way = "crashes", int syncDelay = 0)
    {
        start(way, syncDelay);
        return m_program.waitForFinished() && m_program.exitCode() == 3;
    }

    void runCleanly() const
    {
        Controller controller;
        const Logbook logbook(controller, {.file = m_file});
        VERIFY_OK(controller.start());
        QCOMPARE(shutDown(controller), Outcome());
        entriesOf(logbook);
    }

    // As an application finds it before its start.
    int crashesInARow() const
    {
        Controller controller;
        const Logbook logbook(controller, {.file = m_file});
        const int count = logbook.crashesInARow();
        return logbook.error() ? -1 : count;
    }

    std::optional<QTemporaryDir> m_folder;
    QString m_file;
    QProcess m_program;
};

QTEST_GUILESS_MAIN(tst_LogbookEnds)
#include "tst_logbookends.moc"
