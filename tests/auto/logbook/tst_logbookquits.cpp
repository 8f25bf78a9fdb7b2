// However a program with a logbook is taken apart, it ends cleanly and its record is whole.
// STEWARD_LOGBOOK_QUITS=500 makes the long form.

#include "logbooks.h"

#include <QProcess>

using namespace Testing;

class tst_LogbookQuits : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void init() { Warnings::watch(); }
    void cleanup() { Warnings::verify(); }

    void everyQuitIsClean_data()
    {
        QTest::addColumn<QString>("order");
        QTest::addColumn<int>("syncDelay");
        for (const char *order :
             {"as in the manual", "children of the application", "child of the controller",
              "controller first", "application first", "exit()"}) {
            QTest::addRow("%s, fast disk", order) << order << 0;
#ifdef Q_OS_LINUX
            QTest::addRow("%s, slow disk", order) << order << 400;
#endif
        }
    }

    void everyQuitIsClean()
    {
        QFETCH(QString, order);
        QFETCH(int, syncDelay);
        const int quits = std::max(qEnvironmentVariableIntValue("STEWARD_LOGBOOK_QUITS"), 4);
        // On a slow disk they mostly sleep.
        const int atOnce = std::min(quits, syncDelay > 0 ? 25 : 2);
        for (int done = 0; done < quits; done += atOnce) {
            const QTemporaryDir folder;
            std::vector<QProcess> programs(atOnce);
            for (int number = 0; QProcess & program : programs) {
                QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
                // Spread out, so that the exit comes at every stage of a write.
                const int delay = syncDelay - syncDelay * (number % 4) / 6;
                environment.insert("SYNC_DELAY", QString::number(delay));
                program.setProcessEnvironment(environment);
                program.start(QUITTING_PROGRAM,
                              {folder.filePath(QString::number(number++)), order});
            }
            for (QProcess &program : programs) {
                QVERIFY(program.waitForFinished(60'000));
                QVERIFY2(program.exitStatus() == QProcess::NormalExit && program.exitCode() == 0,
                         program.readAllStandardError());
            }
            for (const QProcess &program : programs) {
                const QString file = program.arguments().constFirst();
                const Entries entries = entriesIn(file);
                QCOMPARE(spansOf(entries), "Started, Stopped");
                QCOMPARE(countOf(Kind::ServiceFailed, entries), 1);
                QCOMPARE(entriesAtNextStart(file), entries);
            }
        }
    }
};

QTEST_GUILESS_MAIN(tst_LogbookQuits)
#include "tst_logbookquits.moc"
