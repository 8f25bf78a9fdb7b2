// What a logbook records, and how it treats its file. Unless a test waits for a signal, the main
// thread delivers no events, like a GUI that is frozen.

#include "api/inspection.h"
#include "logbook/pace.h"
#include "logbooks.h"
#include "systemtime.h"

#include <Steward/Supervisor>

#include <QDir>
#include <QLoggingCategory>
#include <QSignalSpy>

using namespace Testing;

class tst_Logbook : public QObject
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
        shiftSystemTime(0s);
        Warnings::verify();
    }

    void itRecordsALife()
    {
        const Shared<CheckResult> disk;
        const Shared<Context> context;
        Controller controller;
        VERIFY_OK(controller.addHealthCheck({.name = "disk", .check = answers(disk)}));
        const Logbook logbook(controller, {.file = m_file});
        const QDateTime began = now();
        VERIFY_OK(bringUp(controller, {{.name = "db", .start = sharesContext(context)}}));
        QVERIFY(refresh(controller));
        disk.set({Health::Degraded, "nearly full"});
        QVERIFY(refresh(controller));
        const Entries before = entriesOf(logbook);
        context.get().reportProgress("copying", 0.5);
        BLOCK_UNTIL(infoOf(controller, "db").progressText == "copying");
        QCOMPARE(entriesOf(logbook), before);

        context.get().fail(Error("cannot write", Error("read-only")));
        BLOCK_UNTIL(stateOf(controller, "db") == ServiceState::Failed);
        controller.stopWithError(Error("enough"));
        BLOCK_UNTIL(controller.state() == Controller::State::Stopped);

        const Entries entries = entriesOf(logbook);
        QCOMPARE(spansOf(entries), "Started, Stopped");
        QVERIFY(storyOf(only(Kind::ServiceChanged, entries)).startsWith("db Starting, db Running"));
        QCOMPARE(only(Kind::ServiceChanged, entries).constLast().state, ServiceState::Failed);
        QCOMPARE(storyOf(only(Kind::CheckChanged, entries)), "disk Ok, disk Degraded");
        const LogbookEntry failure = only(Kind::ServiceFailed, entries).value(0);
        QCOMPARE(failure.message, "cannot write: read-only");
        QCOMPARE(failure.causes, QStringList({"cannot write", "read-only"}));
        QCOMPARE(failure.state, ServiceState::Failed);
        QVERIFY(began <= failure.time && failure.time <= now());
        QCOMPARE(entries.back().message, "stopped on request: enough");
        QVERIFY(answerOf(logbook.entries(failure.time, failure.time)).contains(failure));
        QCOMPARE(answerOf(logbook.entries({}, began.addMSecs(-1))), Entries());
        QCOMPARE(answerOf(logbook.entries(now().addMSecs(1), {})), Entries());
    }

    void eachErrorOfAStopIsRecordedOnce()
    {
        const Counter starts;
        Controller controller;
        const Logbook logbook(controller, {.file = m_file});
        VERIFY_OK(bringUp(controller, {{.name = "till",
                                        .start = failsAtFirst(0, starts),
                                        .stop = returns(Error("a sale was lost"))}}));
        for (int restarts = 1; restarts <= 2; ++restarts) {
            VERIFY_OK(controller.restartService("till"));
            BLOCK_UNTIL(starts.value() > restarts
                        && stateOf(controller, "till") == ServiceState::Running);
        }
        const auto tellsOfIt = [](const LogbookEntry &entry) {
            return entry.message.contains("ended badly: a sale was lost");
        };
        QCOMPARE(std::ranges::count_if(entriesOf(logbook), tellsOfIt), 2);
    }

    void aRequestIsRecordedAndEndsNoSpan()
    {
        Controller controller;
        const Logbook logbook(controller, {.file = m_file});
        VERIFY_OK(bringUp(controller, {idle("db")}));
        Detail::noteRequest(*Detail::GroupRef::of(&controller), "db", "restart");
        const LogbookEntry request = entriesOf(logbook).constLast();
        QCOMPARE(request.kind, Kind::Requested);
        QCOMPARE(request.service, "db");
        QCOMPARE(request.message, "restart");
        QCOMPARE(storyOf(answerOf(logbook.stateAt(now()))), "Started, db Running");
        QVERIFY(removeFile());
        QCOMPARE(storyOf(entriesOf(logbook)), "Resumed, db Running");
    }

    void theStateAtAMomentIsKnownOnlyWithinASpan()
    {
        Supervisor supervisor;
        Controller controller;
        const Logbook logbook(controller, {.file = m_file});
        const QDateTime beforeStart = settledNow();
        VERIFY_OK(bringUp(controller, {supervisor.asService("ports")}));
        VERIFY_OK(supervisor.attach(idle("a")));
        BLOCK_UNTIL(stateOf(supervisor, "a") == ServiceState::Running);
        const QDateTime attached = settledNow();
        supervisor.detach("a").waitForFinished();
        const QDateTime detached = settledNow();
        QCOMPARE(shutDown(controller), Outcome());

        QCOMPARE(storyOf(answerOf(logbook.stateAt(beforeStart))), "");
        const QString story = storyOf(answerOf(logbook.stateAt(attached)));
        QVERIFY2(story.contains("ports/a Running") && story.count(',') == 2, qPrintable(story));
        QCOMPARE(storyOf(answerOf(logbook.stateAt(detached))), "Started, ports Running");
        QCOMPARE(storyOf(answerOf(logbook.stateAt(settledNow()))), "");
    }

    // The machine may be busy, so one quick write in several proves that no timer is too slow.
    void anEntryIsOnDiskWithinASecondUnasked()
    {
        Controller controller;
        const Logbook logbook(controller, {.file = m_file});
        VERIFY_OK(bringUp(controller, {idle("db")}));
        entriesOf(logbook);
        const Sqlite sqlite(m_file);
        std::chrono::nanoseconds quickest = Never;
        for (int run = 2; run <= 6 && quickest >= 1s; ++run) {
            const Stopwatch stopwatch;
            VERIFY_OK(controller.restartService("db"));
            BLOCK_UNTIL(sqlite("SELECT count(*) FROM entries WHERE state = 'Starting'").toInt()
                        == run);
            quickest = stopwatch.elapsed();
        }
        QVERIFY(quickest < 1s);
    }

    void signalsComeOnTheOwnersThread()
    {
        Warnings::expectAbout("not a logbook");
        writeFile(m_file, "shopping list");
        Controller controller;
        const Logbook logbook(controller, {.file = m_file});
        const QSignalSpy errors(&logbook, &Logbook::errorChanged);
        const QSignalSpy changes(&logbook, &Logbook::entriesChanged);
        VERIFY_OK(bringUp(controller, {idle("db")}));
        entriesOf(logbook);
        QCOMPARE(errors.size(), 0);
        WAIT_COMPARE(errors.size(), 1);
        QVERIFY(removeFile());
        WAIT_UNTIL(errors.size() == 2 && changes.size() == 1);
        VERIFY_OK(controller.restartService("db"));
        WAIT_UNTIL(changes.size() > 1);
    }

    void aStuckContinuationDoesNotStopTheRecording()
    {
        const Gate gate;
        Controller controller;
        const Logbook logbook(controller, {.file = m_file});
        const auto stall = [gate, main = std::this_thread::get_id()](const Entries &) {
            if (std::this_thread::get_id() != main)
                gate.pass();
        };
        BLOCK_UNTIL((logbook.entries({}, {}).then(stall), gate.isReached()));
        VERIFY_OK(bringUp(controller, {idle("db")}));
        const bool isRecorded = blockUntil([&] { return contentsOf(m_file).contains("Running"); });
        gate.open();
        QVERIFY(isRecorded);
    }

    void eitherMayBeDestroyedFirst()
    {
        {
            Controller controller;
            VERIFY_OK(bringUp(controller, {idle("db")}));
            const Logbook logbook(controller, {.file = m_file});
        }
        QCOMPARE(storyOf(entriesIn(m_file)), "Started, db Running, Interrupted");

        auto controller = std::make_unique<Controller>();
        const Logbook logbook(*controller, {.file = m_file});
        VERIFY_OK(bringUp(*controller, {idle("db")}));
        controller.reset();
        QCOMPARE(spansOf(entriesOf(logbook)), "Started, Interrupted, Started, Stopped");
    }

    void aCrashLoopIsFoldedAndKeepsTheFirstFailure()
    {
        constexpr int Failures = 1'000;
        const auto start = [runs = Counter()](const Context &) {
            const int run = runs.next();
            return run > Failures ? Error()
                                  : Error(run == 1    ? QString("the first")
                                          : run == 99 ? QString("a rare one")
                                                      : QString("attempt %1").arg(run));
        };
        Controller controller;
        const Logbook logbook(controller, {.file = m_file, .maxBytes = 64 << 10});
        VERIFY_OK(bringUp(controller,
                          {{.name = "db", .start = start, .restartPolicy = retry(Failures)}}));

        const Entries entries = entriesOf(logbook);
        QCOMPARE_LT(entries.size(), 50);
        QCOMPARE(countOf(Kind::ServiceFailed, entries), Failures);
        const Entries failures = only(Kind::ServiceFailed, entries);
        QCOMPARE(failures.front().message, "the first");
        QCOMPARE(failures.back().message, "a rare one");
        const LogbookEntry fold = only(Kind::ServiceChanged, entries).constLast();
        QCOMPARE_GT(fold.count, Failures);
        QCOMPARE(fold.state, ServiceState::Running);
        QVERIFY(fold.time < fold.until && fold.uptime == 0ms);
    }

    void aChangingMessageIsFoldedAndHidesNoOutage()
    {
        const Shared<CheckResult> disk;
        Controller controller;
        VERIFY_OK(controller.addHealthCheck({.name = "disk", .check = answers(disk)}));
        const Logbook logbook(controller, {.file = m_file});
        VERIFY_OK(controller.start());
        for (int free = 100; free >= 0; --free) {
            disk.set({free > 0 ? Health::Degraded : Health::Unhealthy, QString::number(free)});
            QVERIFY(refresh(controller));
        }
        const Entries entries = entriesOf(logbook);
        QCOMPARE_LT(entries.size(), 15);
        QCOMPARE(entries.back().health, Health::Unhealthy);
        QCOMPARE(entries.back().count, 1);
        const LogbookEntry &fold = entries.at(entries.size() - 2);
        QCOMPARE(fold.message, "1");
        QCOMPARE_GT(fold.uptime.count(), 0);
    }

    void aCrashLoopOfTheApplicationKeepsTheFirstFailure()
    {
        constexpr int Runs = 40;
        for (int run = 0; run < Runs; ++run) {
            const Error error(run == 0 ? "the first" : QString(600, '.') + QString::number(run));
            Controller controller({.stopOnGiveUp = true});
            const Logbook logbook(controller, {.file = m_file, .maxBytes = 64 << 10});
            VERIFY_OK(launch(controller, {{.name = "db", .start = returns(error)}}));
            QCOMPARE(awaitOutcome(controller).cause, Outcome::Cause::GaveUp);
        }
        const Entries entries = entriesIn(m_file);
        QCOMPARE_LT(only(Kind::Started, entries).size(), Runs);
        QCOMPARE(only(Kind::ServiceFailed, entries).value(0).message, "the first");
        for (const Kind kind : {Kind::Started, Kind::ServiceFailed, Kind::Stopped})
            QCOMPARE(countOf(kind, entries), Runs);
    }

    void anIdleLogbookWritesNothingAtFirst()
    {
        Controller controller;
        VERIFY_OK(controller.addHealthCheck({.name = "disk", .check = returns(CheckResult())}));
        const Logbook logbook(controller, {.file = m_file});
        VERIFY_OK(bringUp(controller, {idle("db")}));
        QVERIFY(refresh(controller));
        entriesOf(logbook);
        const QByteArray before = contentsOf(m_file);
        for (int round = 0; round < 10; ++round)
            QVERIFY(refresh(controller));
        entriesOf(logbook); // which writes all that there is to write
        QCOMPARE(contentsOf(m_file), before);
    }

    void anHourTakesFewWrites()
    {
        using Private::Pace;
        const auto writesInAnHour = [](Pace::Load load) {
            Pace pace;
            int writes = 0;
            for (; pace.dueAt(load) <= Pace::Time(1h); ++writes)
                pace.noteSuccess(load, pace.dueAt(load));
            return writes;
        };
        QCOMPARE(writesInAnHour(Pace::Load::Nothing), 0);
        QCOMPARE(writesInAnHour(Pace::Load::Heartbeat), 60);
        QCOMPARE_LT(writesInAnHour(Pace::Load::GrownFolds), 400);
    }

    void theOldestEntriesMakeRoom()
    {
        constexpr int Jobs = 600;
        constexpr qint64 MaxBytes = 256 << 10;
        {
            Supervisor supervisor;
            Controller controller;
            const Logbook logbook(controller, {.file = m_file, .maxBytes = MaxBytes});
            VERIFY_OK(bringUp(controller, {idle("db"), supervisor.asService("jobs")}));
            for (int job = 1; job <= Jobs; ++job) {
                const QString name = QString::number(job);
                VERIFY_OK(
                    supervisor.attach({.name = name, .start = returns(Error(QString(300, '.')))}));
                BLOCK_UNTIL(stateOf(supervisor, name) == ServiceState::Failed);
                supervisor.detach(name);
                if (job % 100 == 0)
                    entriesOf(logbook);
                QCOMPARE_LT(bytesInFolder(), MaxBytes * 3 / 2);
            }
            const Entries entries = entriesOf(logbook);
            QCOMPARE_LT(bytesInFolder(), MaxBytes * 12 / 10);
            QCOMPARE_GT(bytesInFolder(), MaxBytes * 3 / 4);
            const Entries failures = only(Kind::ServiceFailed, entries);
            QCOMPARE(failures.front().service, QString("jobs/%1").arg(Jobs + 1 - failures.size()));
            QCOMPARE(failures.back().service, QString("jobs/%1").arg(Jobs));

            // What has long been running is still on the timeline.
            QCOMPARE(spansOf(entries), "Resumed");
            QVERIFY(storyOf(answerOf(logbook.stateAt(now()))).contains("db Running"));
            QCOMPARE(answerOf(logbook.stateAt(entries.front().time.addMSecs(-1))), Entries());
        }
        Controller controller;
        const Logbook smaller(controller, {.file = m_file, .maxBytes = MaxBytes / 4});
        VERIFY_OK(controller.start());
        QCOMPARE(spansOf(entriesOf(smaller)), "Resumed, Interrupted, Started");
        QCOMPARE_LT(bytesInFolder(), MaxBytes / 4 * 13 / 10);
    }

    void aLongAnswerComesWhole()
    {
        entriesAtNextStart(m_file);
        QCOMPARE(Sqlite(m_file)("DELETE FROM entries"), "");
        QCOMPARE(Sqlite(m_file)("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n "
                                "WHERE i < 17000) INSERT INTO entries (time, kind, count, until, "
                                "uptime) SELECT i, 'Started', 1, i, 0 FROM n"),
                 "");
        const Entries entries = entriesIn(m_file);
        QCOMPARE(entries.size(), 17'000);
        QCOMPARE(entries.back().id, 17'000);

        QCOMPARE(Sqlite(m_file)("UPDATE entries SET kind = 'OfALaterRelease' WHERE id = 5"), "");
        QCOMPARE(entriesIn(m_file).size(), 16'999);
    }

    void aFileThatIsNotOursIsLeftUntouched_data()
    {
        QTest::addColumn<QStringList>("statements");
        QTest::addColumn<QString>("why");
        QTest::newRow("text") << QStringList() << "not a logbook";
        QTest::newRow("another database")
            << QStringList{"PRAGMA journal_mode = WAL", "CREATE TABLE entries (sale)"}
            << "not a logbook";
        QTest::newRow("newer") << QStringList{"PRAGMA application_id = 1400141668",
                                              "PRAGMA user_version = 2"}
                               << "newer Steward";
    }

    void aFileThatIsNotOursIsLeftUntouched()
    {
        QFETCH(QStringList, statements);
        QFETCH(QString, why);
        Warnings::expectAbout(why);
        if (statements.isEmpty())
            writeFile(m_file, QByteArray("shopping list\n").repeated(20));
        for (const QString &statement : statements)
            Sqlite{m_file}(statement);
        const QByteArray before = contentsOf(m_file);

        Controller controller;
        const Logbook logbook(controller, {.file = m_file});
        VERIFY_OK(bringUp(controller, {idle("db")}));
        for (int attempt = 0; attempt < 2; ++attempt)
            QCOMPARE(entriesOf(logbook), Entries());
        QVERIFY2(logbook.error().message().contains(why), qPrintable(logbook.error().message()));
        QCOMPARE(contentsOf(m_file), before);
        QCOMPARE(filesInFolder().size(), 1);

        QVERIFY(removeFile());
        BLOCK_UNTIL(!logbook.error());
        QCOMPARE(storyOf(entriesOf(logbook)), "Started, db Starting, db Running");
        QCOMPARE(Warnings::count("logbook"), 1);
    }

    void aPathThatCannotBeALogbookIsAnError()
    {
        Warnings::expectAbout("not recording");
        writeFile(m_file, "in the way");
        for (const QString &path : {QString(), m_folder->path(), m_file + "/below"}) {
            Controller controller;
            const Logbook logbook(controller, {.file = path});
            VERIFY_OK(controller.start());
            QCOMPARE(entriesOf(logbook), Entries());
            QVERIFY(logbook.error());
        }
        QCOMPARE(Warnings::count("logbook"), 3);
    }

    void aLockedFileLosesNothing()
    {
        Warnings::expectAbout("locked");
        Controller controller;
        const Logbook logbook(controller, {.file = m_file});
        entriesAtNextStart(m_file);
        const Sqlite other(m_file);
        QCOMPARE(other("DELETE FROM entries"), "");
        QCOMPARE(other("BEGIN EXCLUSIVE"), "");
        const QByteArray before = contentsOf(m_file);
        VERIFY_OK(bringUp(controller, {idle("db")}));
        BLOCK_UNTIL(logbook.error());
        entriesOf(logbook);
        QCOMPARE(contentsOf(m_file), before);

        QCOMPARE(other("ROLLBACK"), "");
        BLOCK_UNTIL(!logbook.error());
        QCOMPARE(storyOf(entriesOf(logbook)), "Started, db Starting, db Running");
        QCOMPARE(Warnings::count("logbook"), 1);
    }

    void aLongErrorKeepsTheOldestEntriesAndMarksTheGap()
    {
        Warnings::expectAbout("not a logbook");
        writeFile(m_file, "in the way");
        Supervisor supervisor;
        Controller controller;
        const Logbook logbook(controller, {.file = m_file});
        VERIFY_OK(bringUp(controller, {supervisor.asService("jobs")}));
        for (int job = 1; job <= 150; ++job) {
            const QString name = QString::number(job);
            VERIFY_OK(
                supervisor.attach({.name = name, .start = returns(Error(QString(4'000, '.')))}));
            BLOCK_UNTIL(stateOf(supervisor, name) == ServiceState::Failed);
        }
        entriesOf(logbook);
        QVERIFY(removeFile());

        const Entries entries = entriesOf(logbook);
        QCOMPARE(spansOf(entries), "Started, Interrupted, Resumed");
        QCOMPARE(only(Kind::ServiceFailed, entries).value(0).service, "jobs/1");
        QVERIFY(storyOf(answerOf(logbook.stateAt(now()))).contains("jobs/150 Failed"));
    }

    void aFileThatIsDeletedIsMadeAgain()
    {
        Controller controller;
        const Logbook logbook(controller, {.file = m_file});
        VERIFY_OK(bringUp(controller, {idle("db"), idle("ui")}));
        entriesOf(logbook);
        QVERIFY(removeFile());
        controller.stopService("ui").waitForFinished();
        entriesOf(logbook);
        QCOMPARE(storyOf(answerOf(logbook.stateAt(now()))), "Resumed, db Running, ui Off");
    }

    void aFileThatIsMadeAgainBeginsWithHowThingsStood()
    {
        const Shared<Context> context;
        Controller controller;
        const Logbook logbook(controller, {.file = m_file});
        VERIFY_OK(bringUp(controller, {{.name = "db", .start = sharesContext(context)}}));
        entriesOf(logbook);
        QVERIFY(removeFile());
        QCOMPARE(storyOf(entriesOf(logbook)), "Resumed, db Running");

        QVERIFY(removeFile());
        context.get().fail(Error("broken"));
        BLOCK_UNTIL(stateOf(controller, "db") == ServiceState::Failed);
        const Entries entries = entriesOf(logbook);
        QVERIFY2(storyOf(entries).startsWith("Resumed, db Running"), qPrintable(storyOf(entries)));
        QCOMPARE(countOf(Kind::ServiceFailed, entries), 1);
        QCOMPARE_LE(entries.front().time, only(Kind::ServiceFailed, entries).value(0).time);

        QVERIFY(removeFile());
        shutDown(controller);
        QVERIFY(storyOf(entriesOf(logbook)).startsWith("Resumed, db Failed"));
        QCOMPARE(spansOf(entriesOf(logbook)), "Resumed, Stopped");
    }

    void aViewerTakesNoLockAndChangesNothing()
    {
        auto unstarted = std::make_unique<Controller>();
        const Logbook viewer(*unstarted, {.file = m_file});
        QCOMPARE(entriesOf(viewer), Entries());
        QCOMPARE(filesInFolder().size(), 0);
        {
            Controller controller;
            const Logbook logbook(controller, {.file = m_file});
            VERIFY_OK(bringUp(controller, {idle("db")}));
            QCOMPARE(storyOf(entriesOf(logbook)), "Started, db Starting, db Running");
            QCOMPARE(entriesOf(viewer), entriesOf(logbook));
        }
        const QByteArray before = contentsOf(m_file);
        unstarted.reset();
        QCOMPARE(spansOf(entriesOf(viewer)), "Started, Interrupted");
        QCOMPARE(contentsOf(m_file), before);
        VERIFY_OK(viewer.error());
    }

    // Gathering takes 400 ms. The machine may be busy, so one quick round in many is proof.
    void theStartAndAFirstFailureAreWrittenAtOnce()
    {
        std::chrono::nanoseconds quickest = Never;
        for (int round = 0; round < 20 && quickest >= 350ms; ++round) {
            const QString file = m_file + QString::number(round);
            const Shared<Context> context;
            Controller controller;
            const Logbook logbook(controller, {.file = file});
            entriesOf(logbook);
            const Stopwatch stopwatch;
            VERIFY_OK(bringUp(controller, {{.name = "db", .start = sharesContext(context)}}));
            BLOCK_UNTIL(countOf(Kind::Started, entriesIn(file)) == 1);
            context.get().fail(Error("broken"));
            BLOCK_UNTIL(countOf(Kind::ServiceFailed, entriesIn(file)) == 1);
            quickest = stopwatch.elapsed();
        }
        QVERIFY(quickest < 350ms);
    }

    void anEntryForDifferentFailuresSaysSo()
    {
        const Entries failures = failuresOf(22, [](int run) {
            return Error(run <= 10 ? QString("attempt %1").arg(run) : QString(QChar('a' + run)));
        });
        QCOMPARE(failures.size(), 17);
        QCOMPARE(failures.at(8).message, "attempt 9 (and others with different numbers)");
        QCOMPARE(failures.at(15).message, "r");
        QCOMPARE(failures.back().message, "s (and other failures)");
        QCOMPARE(failures.back().count, 5);
    }

    void throwsFromDifferentLinesStayApart()
    {
#ifndef HAS_STACKS
        QSKIP("Steward::Stacks was not built");
#endif
        // The first look-up is slow, and the logbook would not wait for it.
        try {
            throw std::runtime_error("early");
        } catch (...) {
            QVERIFY(!Error::fromCurrentException("the test").stack().isEmpty());
        }
        const Entries failures = failuresOf(14, [](int run) -> Error {
            if (run % 2 == 0)
                throw std::runtime_error("no port");
            throw std::runtime_error("no port");
        });
        QCOMPARE(failures.size(), 10);
        QCOMPARE(failures.back().count, 3);
        QCOMPARE(failures.at(8).message, failures.at(9).message);
        QVERIFY(failures.at(8).stack != failures.at(9).stack);
    }

    void anEntryPrintsItsStateAndHealth()
    {
        const QString text = QDebug::toString(LogbookEntry{.kind = Kind::ServiceChanged,
                                                           .state = ServiceState::Running,
                                                           .health = Health::Degraded});
        QVERIFY2(text.contains("Running") && text.contains("Degraded"), qPrintable(text));
        QVERIFY(!QDebug::toString(LogbookEntry()).contains("Pending"));
    }

    void aNewFileIsPrivate()
    {
#ifdef Q_OS_WIN
        QSKIP("Qt does not show the permissions of NTFS");
#endif
        Controller controller;
        const Logbook logbook(controller, {.file = m_folder->filePath("new/folder/logbook")});
        VERIFY_OK(controller.start());
        entriesOf(logbook);
        const QFileInfoList files =
            QDir(m_folder->filePath("new/folder")).entryInfoList(QDir::Files);
        QCOMPARE(files.size(), 3);
        const auto others =
            QFile::ReadGroup | QFile::WriteGroup | QFile::ReadOther | QFile::WriteOther;
        for (const QFileInfo &file : files)
            QVERIFY2(!(file.permissions() & others), qPrintable(file.fileName()));
    }

    void orderSurvivesAJumpOfTheClock()
    {
        Controller controller;
        const Logbook logbook(controller, {.file = m_file});
        VERIFY_OK(bringUp(controller, {idle("db")}));
        entriesOf(logbook);
        if (!shiftSystemTime(-24h))
            QSKIP("The tests cannot set this system's clock");
        controller.stopService("db").waitForFinished();

        const Entries entries = entriesOf(logbook);
        QVERIFY(storyOf(entries).startsWith(
            "Started, db Starting, db Running, Interrupted, Resumed, db Running"));
        QCOMPARE(entries.back().state, ServiceState::Off);
        QCOMPARE_LT(entries.back().time, entries.front().time);
        QCOMPARE(storyOf(answerOf(logbook.stateAt(now()))), "Resumed, db Off");
    }

    void aSleepIsNeverRecordedAsUptime()
    {
        Controller controller;
        const Logbook logbook(controller, {.file = m_file});
        VERIFY_OK(bringUp(controller, {idle("db")}));
        entriesOf(logbook);
        const QDateTime fellAsleep = settledNow();
        if (!shiftSystemTime(73s))
            QSKIP("The tests cannot set this system's clock");
        const QDateTime wokeUp = now();
        BLOCK_UNTIL(now() > wokeUp.addMSecs(50)); // the logbook notices it later

        const Entries entries = entriesOf(logbook);
        QCOMPARE(spansOf(entries), "Started, Interrupted, Resumed");
        QCOMPARE_LE(only(Kind::Interrupted, entries).constFirst().time, fellAsleep);
        QCOMPARE_GE(only(Kind::Resumed, entries).constFirst().time, wokeUp);
        QCOMPARE(answerOf(logbook.stateAt(fellAsleep.addMSecs(10))), Entries());
    }

    void usersTextStaysText()
    {
        const QString text = QChar(0xFEFF)
                             + QString("'); DROP TABLE entries; -- %1 ? :a \"\\\n<b>🧾")
                             + QChar(0) + "end";
        const bool allowsQuestionMark = QSysInfo::kernelType() != "winnt";
        const QString name = allowsQuestionMark ? "a?b=c#'%20" : "a&b=c#'%20";
        Controller controller;
        const Logbook logbook(controller, {.file = m_folder->filePath(name)});
        VERIFY_OK(launch(controller,
                         {{.name = text, .start = returns(Error(text, Error("007")))},
                          {.name = "long", .start = returns(Error(QString(1'000'000, 'x')))}}));
        BLOCK_UNTIL(countOf(Kind::ServiceFailed, entriesOf(logbook)) == 2);
        const Entries failures = only(Kind::ServiceFailed, entriesOf(logbook));
        const LogbookEntry &failure = failures.at(failures.front().service == "long" ? 1 : 0);
        QCOMPARE(failure.service, text);
        QCOMPARE(failure.message, text + ": 007");
        QCOMPARE(failure.causes, QStringList({text, "007"}));
        QCOMPARE_LT(bytesInFolder(), 64 << 10);
    }

    // Users have files like this one. It is never to be made again, nor this test to be changed.
    void aFileOfFormat1OpensWhole()
    {
        writeFile(m_file, contentsOf(QFINDTESTDATA("format1.sqlite")));
        const Entries entries = entriesIn(m_file);
        QStringList lines;
        for (const LogbookEntry &entry : entries) {
            lines.append(QStringList{
                QString::number(entry.id), nameOf(entry.kind),
                entry.time.toString(Qt::ISODateWithMs), entry.service, entry.message,
                nameOf(entry.state), nameOf(entry.health), QString::number(entry.count),
                QString::number(entry.time.msecsTo(entry.until)),
                QString::number(entry.uptime.count()), nameOf(entry.errorKind),
                entry.causes.join(';'), entry.stack.join(';'), entry.unfinished.join(';')}
                             .join('|'));
        }
        const QString expected = QString::fromUtf8(contentsOf(QFINDTESTDATA("format1.txt")));
        QCOMPARE(lines, expected.split(QRegularExpression("[\r\n]"), Qt::SkipEmptyParts));

        Controller controller;
        const Logbook logbook(controller, {.file = m_file});
        VERIFY_OK(bringUp(controller, {idle("db")}));
        const Entries later = entriesOf(logbook);
        QCOMPARE(later.mid(0, entries.size()), entries);
        QCOMPARE(storyOf(later.mid(entries.size())), "Started, db Starting, db Running");
    }

private:
    // What is recorded of a service whose first runs fail.
    Entries failuresOf(int runs, const std::function<Error(int run)> &fail) const
    {
        const auto start = [runs, fail, counter = Counter()](const Context &) {
            const int run = counter.next();
            return run > runs ? Error() : fail(run);
        };
        Controller controller;
        const Logbook logbook(controller, {.file = m_file});
        if (bringUp(controller, {{.name = "db", .start = start, .restartPolicy = retry(runs)}}))
            return {};
        return only(Kind::ServiceFailed, entriesOf(logbook));
    }

    static QDateTime now()
    {
        return QDateTime::currentDateTimeUtc();
    }

    // A millisecond that is later than all that has happened, and earlier than all that will.
    static QDateTime settledNow()
    {
        const QDateTime moment = now().addMSecs(1);
        blockUntil([&] { return now() > moment; });
        return moment;
    }

    // Windows refuses during a write, for which the logbook opens the file.
    bool removeFile() const
    {
        return blockUntil([this] { return QFile::remove(m_file); });
    }

    QFileInfoList filesInFolder() const
    {
        return QDir(m_folder->path()).entryInfoList(QDir::Files);
    }

    qint64 bytesInFolder() const
    {
        return bytesIn(m_folder->path());
    }

    std::optional<QTemporaryDir> m_folder;
    QString m_file;
};

QTEST_GUILESS_MAIN(tst_Logbook)
#include "tst_logbook.moc"
