// More news than the file can hold, or than the disk can take.

#include "logbooks.h"
#include "memory.h"

#include <Steward/Supervisor>

#include <QDir>
#include <QLoggingCategory>

using namespace Testing;

class tst_LogbookFloods : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void initTestCase()
    {
        QLoggingCategory::setFilterRules("steward.*=false\nsteward.logbook=true");
        m_shared.start();
    }

    void cleanupTestCase()
    {
        m_shared.quit();
        m_shared.wait();
    }

    void init()
    {
        Warnings::watch();
        m_folder.emplace();
        m_file = m_folder->filePath("logbook");
    }

    void cleanup() { Warnings::verify(); }

    void routineEntriesGoBeforeFailuresAndBadEnds()
    {
        constexpr qint64 MaxBytes = 128 << 10;
        {
            Controller controller;
            const Logbook logbook(controller, {.file = m_file});
            VERIFY_OK(controller.start());
            controller.stopWithError(Error("no licence"));
        }
        entriesAtNextStart(m_file);
        QCOMPARE(Sqlite(m_file)("UPDATE recorder SET running = 1"), "");

        Supervisor supervisor;
        Controller controller;
        const Logbook logbook(controller, {.file = m_file, .maxBytes = MaxBytes});
        VERIFY_OK(bringUp(controller, {idle("db"), supervisor.asService("jobs")}));
        for (int batch = 0; batch < 20; ++batch) {
            runChildren(supervisor, 1, returns(Error(QString("failure %1").arg(batch))));
            runChildren(supervisor, 100, returns());
            entriesOf(logbook);
            QCOMPARE_LT(bytesInFolder(), MaxBytes * 5 / 4);
        }

        const Entries entries = entriesOf(logbook);
        QCOMPARE(spansOf(entries), "Stopped, EndedUncleanly, Resumed");
        QCOMPARE(countOf(Kind::ServiceFailed, entries), 20);
        QCOMPARE(only(Kind::ServiceFailed, entries).constFirst().message, "failure 0");
        QCOMPARE_LT(countOf(Kind::ServiceRemoved, entries), 1'000);
        QCOMPARE(storyOf(answerOf(logbook.stateAt(QDateTime::currentDateTimeUtc()))).count(','), 2);
    }

    // Together the folds are more than one write takes, and each grows again during every write.
    void foldsThatKeepGrowingHoldUpNothing()
    {
        Supervisor supervisor;
        Controller controller;
        const Logbook logbook(controller, {.file = m_file, .maxBytes = 256 << 10});
        VERIFY_OK(bringUp(controller, {supervisor.asService("jobs")}));
        for (int child = 0; child < 10; ++child) {
            VERIFY_OK(supervisor.attach({.name = QString("loop %1").arg(child),
                                         .start = returns(Error(QString(600, '.'))),
                                         .restartPolicy = retry(RestartPolicy::Unlimited, 1ms)}));
        }
        BLOCK_UNTIL(infoOf(supervisor, "loop 9").totalRestarts > 50);
        runChildren(supervisor, 1, returns(Error("the news")));
        QCOMPARE(only(Kind::ServiceFailed, entriesOf(logbook)).constLast().message, "the news");
        BLOCK_UNTIL(Sqlite(m_file)("SELECT count(*) FROM entries WHERE message = 'the news' "
                                   "AND kind = 'ServiceFailed'")
                    == "1");
    }

    void aFoldThatBecomesARemovalOutlastsABusyFile()
    {
        const Sqlite other(m_file);
        {
            Supervisor supervisor;
            Controller controller;
            const Logbook logbook(controller, {.file = m_file});
            VERIFY_OK(bringUp(controller, {supervisor.asService("jobs")}));
            comeAndGoUntilFolded(supervisor);
            VERIFY_OK(supervisor.attach(idle("card")));
            BLOCK_UNTIL(stateOf(supervisor, "card") == ServiceState::Running);
            QCOMPARE_GT(latestOf("jobs/card", entriesOf(logbook)).count, 1);
            Warnings::allowAbout("logbook");
            BLOCK_UNTIL(other("BEGIN IMMEDIATE").isEmpty());
            supervisor.detach("card").waitForFinished();
        }
        QCOMPARE(latestOf("jobs/card", entriesIn(m_file)).kind, Kind::ServiceRemoved);
    }

    void aFileThatIsMadeAgainHasAChildThatCameBack()
    {
        Supervisor supervisor;
        Controller controller;
        const Logbook logbook(controller, {.file = m_file});
        VERIFY_OK(bringUp(controller, {supervisor.asService("jobs")}));
        comeAndGoUntilFolded(supervisor);
        QCOMPARE(latestOf("jobs/card", entriesOf(logbook)).kind, Kind::ServiceRemoved);
        VERIFY_OK(supervisor.attach(idle("card")));
        BLOCK_UNTIL(stateOf(supervisor, "card") == ServiceState::Running);
        QCOMPARE_GT(latestOf("jobs/card", entriesOf(logbook)).count, 1);
        BLOCK_UNTIL(QFile::remove(m_file));
        QCOMPARE(storyOf(entriesOf(logbook)), "Resumed, jobs Running, jobs/card Running");
    }

    // Making room moves each of those states, and the journal takes their neighbours too.
    void theCapHoldsWhileStatesLieAmongFailures()
    {
        constexpr qint64 MaxBytes = 1 << 20;
        constexpr int Children = 600;
        Supervisor supervisor;
        Controller controller;
        const Logbook logbook(controller, {.file = m_file, .maxBytes = MaxBytes});
        VERIFY_OK(bringUp(controller, {supervisor.asService("jobs")}));

        // The journal is large only for a moment. The thread's destructor interrupts it, and waits.
        std::atomic<qint64> mostBytes = 0;
        const std::unique_ptr<QThread> gauge(QThread::create([&] {
            while (!QThread::currentThread()->isInterruptionRequested()) {
                mostBytes = std::max(mostBytes.load(), bytesInFolder());
                QThread::usleep(100);
            }
        }));
        gauge->start();

        for (int child = 1; child <= Children; ++child) {
            Service stays = idle(QString("idle %1").arg(child));
            stays.thread = &m_shared;
            VERIFY_OK(supervisor.attach(stays));
            runChildren(supervisor, 1, returns(Error(QString(2'000, 'x'))));
            if (child % 50 == 0)
                entriesOf(logbook);
        }
        BLOCK_UNTIL(mostBytes > MaxBytes * 3 / 4);
        QCOMPARE_LT(mostBytes.load(), MaxBytes * 5 / 4);
        QCOMPARE(spansOf(entriesOf(logbook)), "Resumed");
        const Entries states = answerOf(logbook.stateAt(QDateTime::currentDateTimeUtc()));
        QCOMPARE(std::ranges::count(states, ServiceState::Running, &LogbookEntry::state),
                 Children + 1);
    }

    void theCapAndMemoryHoldWhileChildrenThrow()
    {
        constexpr qint64 MaxBytes = 2 << 20;
        Supervisor supervisor;
        Controller controller;
        const Logbook logbook(controller, {.file = m_file, .maxBytes = MaxBytes});
        VERIFY_OK(bringUp(controller, {supervisor.asService("jobs")}));
        const auto throwsALot = [](const Context &) -> Error {
            throw std::runtime_error(std::string(2'000, 'x'));
        };
        const int firstChild = m_children;
        int removals = 0;
        connect(&supervisor, &Supervisor::serviceRemoved, &supervisor, [&] { ++removals; });
        runChildren(supervisor, 1, throwsALot);
#ifdef HAS_STACKS // the symbols take memory once
        BLOCK_UNTIL(!only(Kind::ServiceFailed, entriesOf(logbook)).value(0).stack.isEmpty());
#endif

        // Unbounded, these would take 130 MB with their stacks.
        const qint64 heapAtFirst = heapInUse();
        for (int batch = 0; batch < (UnderThreadSanitizer ? 20 : 100); ++batch) {
            runChildren(supervisor, 100, throwsALot);
            WAIT_COMPARE(removals, m_children - firstChild); // or the signals would pile up
            QCOMPARE_LT(bytesInFolder(), MaxBytes * 5 / 4);
            if (batch % 10 == 9)
                QCOMPARE_LT(heapInUse() - heapAtFirst, 64 << 20);
        }
        entriesOf(logbook);
        runChildren(supervisor, 1, returns(Error("the last")));
        QCOMPARE(only(Kind::ServiceFailed, entriesOf(logbook)).constLast().message, "the last");
        VERIFY_OK(logbook.error());
        QVERIFY(!answerOf(logbook.stateAt(QDateTime::currentDateTimeUtc())).isEmpty());
    }

private:
    // Each has a new name, so that none is folded.
    void runChildren(Supervisor &supervisor, int count, const std::function<Error(Context)> &start)
    {
        const int first = std::exchange(m_children, m_children + count);
        for (int child = first; child < m_children; ++child) {
            VERIFY_OK(supervisor.attach(
                {.name = QString::number(child), .start = start, .thread = &m_shared}));
        }
        QList<QFuture<Error>> detached;
        for (int child = first; child < m_children; ++child) {
            BLOCK_UNTIL(stateOf(supervisor, QString::number(child)) != ServiceState::Starting);
            detached.append(supervisor.detach(QString::number(child)));
        }
        for (QFuture<Error> &future : detached)
            future.waitForFinished();
    }

    static void comeAndGoUntilFolded(Supervisor &supervisor)
    {
        for (int visit = 0; visit < 50; ++visit) {
            VERIFY_OK(supervisor.attach(idle("card")));
            BLOCK_UNTIL(stateOf(supervisor, "card") == ServiceState::Running);
            supervisor.detach("card").waitForFinished();
        }
    }

    static LogbookEntry latestOf(const QString &service, Entries entries)
    {
        entries.removeIf([&](const LogbookEntry &entry) { return entry.service != service; });
        return entries.value(entries.size() - 1);
    }

    qint64 bytesInFolder() const
    {
        return bytesIn(m_folder->path());
    }

    QThread m_shared;
    int m_children = 0;
    std::optional<QTemporaryDir> m_folder;
    QString m_file;
};

QTEST_GUILESS_MAIN(tst_LogbookFloods)
#include "tst_logbookfloods.moc"
