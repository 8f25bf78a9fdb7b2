// Logbooks of real processes, which exit, are killed and run out of disk.
// STEWARD_LOGBOOK_KILLS=200 makes the long form of the test of kills.

#include "logbooks.h"

#include <QProcess>
#include <QRandomGenerator>

using namespace Testing;

class tst_LogbookProcess : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void init()
    {
        Warnings::watch();
        m_folder.emplace();
        m_file = m_folder->filePath("logbook");
        m_output.clear();
        m_environment = QProcessEnvironment::systemEnvironment();
        m_environment.insert("QT_FORCE_STDERR_LOGGING", "1");
        m_environment.insert("QT_LOGGING_RULES", "steward.*=false;steward.logbook=true");
    }

    void cleanup()
    {
        kill();
        Warnings::verify();
    }

    void theOutcomeIsOnDiskHoweverTheProcessLeaves_data()
    {
        QTest::addColumn<QString>("fate");
        QTest::addColumn<int>("code");
        QTest::addColumn<QString>("message");
        QTest::newRow("quit") << "quits" << 0 << "the application quit";
        QTest::newRow("exit()") << "exits" << 0 << "the application quit";
        QTest::newRow("giving up") << "throws" << 1 << "db gave up: ";
        QTest::newRow("no destructors") << "hangs" << 1 << "left unfinished";
    }

    void theOutcomeIsOnDiskHoweverTheProcessLeaves()
    {
        QFETCH(QString, fate);
        QFETCH(int, code);
        QFETCH(QString, message);
        start(fate);
        QVERIFY(m_program.waitForFinished());
        QCOMPARE(m_program.exitStatus(), QProcess::NormalExit);
        QCOMPARE(m_program.exitCode(), code);

        const Entries entries = entriesIn(m_file);
        QCOMPARE(spansOf(entries), "Started, Stopped");
        QVERIFY2(entries.back().message.contains(message), qPrintable(entries.back().message));
        QCOMPARE(entries.back().health, code == 0 ? Health::Ok : Health::Unhealthy);
        QCOMPARE(entries.back().unfinished.filter("db: ").size(), fate == "hangs" ? 1 : 0);
    }

    void aFailureHasItsStack()
    {
#ifndef HAS_STACKS
        QSKIP("Steward::Stacks was not built");
#endif
        start("throws");
        QVERIFY(m_program.waitForFinished());
        const Entries entries = entriesIn(m_file);
        const LogbookEntry failure = only(Kind::ServiceFailed, entries).value(0);
        QCOMPARE(failure.errorKind, Error::Kind::Exception);
        QVERIFY2(!failure.stack.filter("openPort").isEmpty(), qPrintable(failure.stack.join('\n')));
        QCOMPARE(entries.back().stack, failure.stack);
    }

    void aHangOutlastsAKillOnADiskThatHangs()
    {
#ifndef HAS_STACKS
        QSKIP("Steward::Stacks was not built");
#endif
        m_environment.insert("SYNC_DELAY", "3600000");
        start("is traced");
        BLOCK_UNTIL(contentsOf(m_file + ".lock").contains("ServiceFailed")
                    && contentsOf(m_file + ".lock").endsWith('\n'));
        kill();
        const LogbookEntry hang = only(Kind::ServiceFailed, entriesAtNextStart(m_file)).value(0);
        QCOMPARE(hang.service, "db");
        QCOMPARE(hang.state, ServiceState::Running);
        QCOMPARE(hang.errorKind, Error::Kind::Unhealthy);
        QCOMPARE(hang.causes, QStringList(hang.message));
        // On a busy machine the thread may be judged hung before it has reached the probe.
        QVERIFY(!hang.stack.isEmpty());
    }

    void aKillIsNotedOnceWithTheLastSignOfLife()
    {
        start("freezes");
        QVERIFY(says("frozen"));
        BLOCK_UNTIL(contentsOf(m_file).contains("ServiceFailed")
                    && Sqlite(m_file)("SELECT kind FROM entries").contains("ServiceFailed"));
        kill();
        const QDateTime killed = QDateTime::currentDateTimeUtc();

        QCOMPARE(spansOf(entriesIn(m_file)), "Started");
        const Entries entries = entriesAtNextStart(m_file);
        QCOMPARE(spansOf(entries), "Started, EndedUncleanly");
        QCOMPARE_GE(entries.back().time, only(Kind::ServiceFailed, entries).value(0).time);
        QCOMPARE_LE(entries.back().time, killed);
        QCOMPARE(countOf(Kind::EndedUncleanly, entriesAtNextStart(m_file)), 1);
    }

    void everyStartLeavesATrace_data()
    {
        QTest::addColumn<int>("syncDelay");
        QTest::addColumn<int>("launches");
        QTest::newRow("fast disk") << 0 << 8;
#ifdef Q_OS_LINUX
        QTest::newRow("a disk that hangs") << 3'600'000 << 8;
        QTest::newRow("more than the spool holds") << 3'600'000 << 60;
#endif
    }

    void everyStartLeavesATrace()
    {
        QFETCH(int, syncDelay);
        QFETCH(int, launches);
        m_environment.insert("SYNC_DELAY", QString::number(syncDelay));
        for (int launch = 0; launch < launches; ++launch) {
            start("crashes");
            QVERIFY(m_program.waitForFinished());
            QCOMPARE(m_program.exitCode(), 3);
        }
        QCOMPARE_LT(QFileInfo(m_file + ".lock").size(), 8 << 10);

        const Entries seen = entriesIn(m_file);
        QCOMPARE(countOf(Kind::Started, seen), launches);
        QCOMPARE(countOf(Kind::EndedUncleanly, seen), launches - 1);
        const Entries recorded = entriesAtNextStart(m_file);
        QCOMPARE(recorded.mid(0, seen.size()), seen);
        QCOMPARE(countOf(Kind::EndedUncleanly, recorded), launches);
        QCOMPARE(Sqlite(m_file)("SELECT total(count) FROM entries WHERE kind = 'EndedUncleanly'"),
                 QString::number(launches));
    }

    void aFailureOutlastsACrashInAFloodOnADiskThatHangs()
    {
#ifndef Q_OS_LINUX
        QSKIP("The tests cannot slow this system's disk");
#endif
        m_environment.insert("SYNC_DELAY", "3600000");
        start("crashes in a flood");
        QVERIFY(says("flooded"));
        BLOCK_UNTIL(contentsOf(m_file + ".lock").contains("ServiceFailed"));
        kill();
        const Entries entries = entriesAtNextStart(m_file);
        QCOMPARE(spansOf(entries), "Started, Interrupted, EndedUncleanly");
        QCOMPARE(countOf(Kind::ServiceFailed, entries), 1);
    }

    void aLimitOnFileSizesEndsNothing_data()
    {
        QTest::addColumn<int>("limit");
        QTest::addColumn<bool>("recordsOn");
        QTest::newRow("below maxBytes") << (96 << 10) << true;
        QTest::newRow("too small to use") << (10 << 10) << false;
        QTest::newRow("one byte") << 1 << false;
    }

    void aLimitOnFileSizesEndsNothing()
    {
#ifndef Q_OS_UNIX
        QSKIP("Only Unix has such a limit");
#endif
        QFETCH(int, limit);
        QFETCH(bool, recordsOn);
        m_environment.insert("FILE_SIZE_LIMIT", QString::number(limit));
        start("grows");
        QVERIFY(m_program.waitForFinished());
        QCOMPARE(m_program.exitStatus(), QProcess::NormalExit);
        QCOMPARE(m_program.exitCode(), 0);
        QCOMPARE(m_program.readAllStandardError().contains("not recording"), !recordsOn);
        QCOMPARE(storyOf(entriesIn(m_file)).contains("jobs/200 failed"), recordsOn);
    }

    void theManualsQueryWorksOnALiveFile()
    {
#ifndef Q_OS_LINUX
        QSKIP("It needs a shell and sqlite3");
#endif
        const QString manual = contentsOf(QFINDTESTDATA("../../../docs/logbook.md"));
        const QString command =
            "sqlite3 " + manual.section("\n    sqlite3 ", 1).section("\n\n", 0, 0);
        m_file = m_folder->filePath("logbook.sqlite");
        m_environment.insert("SYNC_DELAY", "2");
        start("churns slowly");
        QVERIFY(says("1"));
        for (int query = 0; query < 30; ++query) {
            QProcess shell;
            shell.setWorkingDirectory(m_folder->path());
            shell.start("sh", {"-c", command});
            QVERIFY(shell.waitForFinished());
            QCOMPARE(shell.readAllStandardError(), "");
            QVERIFY(shell.readAllStandardOutput().contains("|jobs/"));
        }
    }

    void aViewerSeesThatAProcessHasFallenSilent()
    {
        start("freezes");
        QVERIFY(says("frozen"));
        BLOCK_UNTIL(contentsOf(m_file).contains("ServiceRemoved")
                    && QFileInfo(m_file + ".lock").size() == 0);
        kill();
        QCOMPARE(Sqlite(m_file)("UPDATE recorder SET last_alive = last_alive - 200000"), "");
        const QByteArray before = contentsOf(m_file);

        Controller controller;
        const Logbook viewer(controller, {.file = m_file});
        QCOMPARE(spansOf(entriesOf(viewer)), "Started, EndedUncleanly");
        QCOMPARE(answerOf(viewer.stateAt(QDateTime::currentDateTimeUtc())), Entries());
        QCOMPARE(contentsOf(m_file), before);
    }

    void aSecondProcessReadsAndThenTakesOver()
    {
        Warnings::expectAbout("another logbook");
        start("freezes");
        QVERIFY(says("frozen"));
        BLOCK_UNTIL(contentsOf(m_file).contains("ServiceFailed"));

        Controller controller;
        const Logbook logbook(controller, {.file = m_file});
        VERIFY_OK(bringUp(controller, {idle("second")}));
        BLOCK_UNTIL(spansOf(entriesOf(logbook)) == "Started");
        QCOMPARE(logbook.error().kind(), Error::Kind::Unavailable);

        kill();
        BLOCK_UNTIL(!logbook.error());
        const Entries entries = entriesOf(logbook);
        QCOMPARE(spansOf(entries), "Started, EndedUncleanly, Started");
        QVERIFY(storyOf(entries).endsWith("second Running"));
        QCOMPARE(Warnings::count("logbook"), 1);
    }

    void theApplicationsOwnLockOnTheFileSurvives()
    {
        entriesAtNextStart(m_file);
        const Sqlite own(m_file);
        QCOMPARE(own("BEGIN EXCLUSIVE"), "");
        entriesIn(m_file);

        start("quits");
        QVERIFY(m_program.waitForFinished());
        QVERIFY(m_program.readAllStandardError().contains("database is locked"));
    }

    void aFullDiskLosesNothingOnceThereIsRoom()
    {
        start("fills the disk");
        QVERIFY2(says("full"), m_output);
        QCOMPARE(Sqlite(m_file)("PRAGMA integrity_check"), "ok");
        const int failures =
            Sqlite(m_file)("SELECT count(*) FROM entries WHERE kind = 'ServiceFailed'").toInt();
        QVERIFY(failures > 0 && failures < 40);

        m_program.write("\n");
        QVERIFY2(says("resumed"), m_output);
        QVERIFY(m_program.waitForFinished());
        QCOMPARE(m_program.exitCode(), 0);
        QCOMPARE(m_program.readAllStandardError().count("logbook is not recording"), 1);
        const Entries entries = entriesIn(m_file);
        QCOMPARE(spansOf(entries), "Started, Stopped");
        QCOMPARE(countOf(Kind::ServiceFailed, entries), 40);
    }

    void everyKillLeavesAWholeLogbook()
    {
        const int kills = std::max(qEnvironmentVariableIntValue("STEWARD_LOGBOOK_KILLS"), 10);
        // A kill in the middle of taking the lock file holds up the next logbook for a moment.
        Warnings::allowAbout("another logbook");
        for (int round = 0; round < kills; ++round) {
            // Some kills are to hit the making of the file, and the others a file that is in use.
            const bool isEarly = round % 5 == 0;
            if (round % 25 == 0)
                QFile::remove(m_file);
            m_output.clear();
            start("churns");
            QVERIFY(isEarly ? blockUntil([&] { return QFile::exists(m_file); })
                            : eventually([&] { return m_program.canReadLine(); }));
            std::this_thread::sleep_for(1us * QRandomGenerator::global()->bounded(60'000));
            kill();
            m_output += m_program.readAllStandardOutput();

            const Entries entries = entriesAtNextStart(m_file);
            QCOMPARE(Sqlite(m_file)("PRAGMA integrity_check"), "ok");
            const QString acknowledged = m_output.trimmed().split('\n').back();
            if (acknowledged.isEmpty())
                continue;
            QCOMPARE(entries.back().kind, Kind::EndedUncleanly);
            const QString story = storyOf(entries);
            QVERIFY(story.section("Started", -1).contains("jobs/" + acknowledged + " failed"));
        }
    }

private:
    void start(const QString &fate)
    {
        m_program.setProcessEnvironment(m_environment);
        m_program.start(RECORDED_PROGRAM, {m_file, fate}, QIODevice::ReadWrite | QIODevice::Text);
    }

    void kill()
    {
        m_program.kill();
        m_program.waitForFinished();
    }

    bool says(const QByteArray &line)
    {
        return eventually([&] {
            m_output += m_program.readAllStandardOutput();
            return m_output.split('\n').contains(line);
        });
    }

    std::optional<QTemporaryDir> m_folder;
    QString m_file;
    QProcessEnvironment m_environment;
    QProcess m_program;
    QByteArray m_output;
};

QTEST_GUILESS_MAIN(tst_LogbookProcess)
#include "tst_logbookprocess.moc"
