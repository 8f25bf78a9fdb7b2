// A real logbook, damaged as a failing card or a power cut would.
// STEWARD_LOGBOOK_DAMAGES=2000 makes the long form, and STEWARD_SEED picks the first seed.

#include "logbooks.h"

#include <Steward/Supervisor>

#include <QDir>
#include <QLoggingCategory>
#include <QRandomGenerator>

using namespace Testing;

namespace {

constexpr qsizetype Page = 1'024;

void overwrite(QByteArray &bytes, qsizetype offset, qsizetype size, QRandomGenerator &random)
{
    const int filling = random.bounded(3);
    for (qsizetype place = offset; place < std::min(offset + size, bytes.size()); ++place)
        bytes[place] = char(filling == 0 ? 0 : filling == 1 ? 0xff : random.bounded(256));
}

// Gives a description.
QString damage(QByteArray &bytes, QRandomGenerator &random)
{
    const qsizetype anywhere = random.bounded(bytes.size());
    switch (random.bounded(7)) {
    case 0:
        bytes.truncate(std::max<qsizetype>(anywhere, 1));
        return QString("cut to %1 bytes").arg(bytes.size());
    case 1:
        bytes.chop(Page);
        return "last page lost";
    case 2:
        overwrite(bytes, anywhere / 4'096 * 4'096, 4'096, random);
        return QString("sector %1 lost").arg(anywhere / 4'096);
    case 3:
        overwrite(bytes, 0, qsizetype(512) << random.bounded(6), random);
        return "beginning lost";
    case 4:
        overwrite(bytes, anywhere, 1 + random.bounded(3'000), random);
        return QString("garbled from %1").arg(anywhere);
    case 5: {
        // Not the last byte of the version: that makes the file one from a newer Steward.
        const int place = random.bounded(99);
        bytes[place < 63 ? place : place + 1] ^= char(1 << random.bounded(8));
        return QString("bit flipped near %1").arg(place);
    }
    default:
        for (int flips = 0; flips < 30; ++flips)
            bytes[100 + random.bounded(bytes.size() - 100)] ^= char(1 << random.bounded(8));
        return "bits flipped all over";
    }
}

} // namespace

class tst_LogbookDamage : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void initTestCase()
    {
        QLoggingCategory::setFilterRules("steward.*=false\nsteward.logbook=true");
        const QTemporaryDir folder;
        {
            Supervisor supervisor;
            Controller controller;
            const Logbook logbook(controller, {.file = folder.filePath("logbook")});
            VERIFY_OK(bringUp(controller, {idle("db"), supervisor.asService("jobs")}));
            for (int job = 0; job < 150; ++job) {
                const QString name = QString::number(job);
                const Error error(QString(job % 25 == 0 ? 1'500 : 40, QChar('a' + job % 26)));
                VERIFY_OK(supervisor.attach({.name = name, .start = returns(error)}));
                BLOCK_UNTIL(stateOf(supervisor, name) == ServiceState::Failed);
            }
            shutDown(controller);
            m_entries = entriesOf(logbook);
        }
        m_whole = contentsOf(folder.filePath("logbook"));
        QCOMPARE_GT(m_whole.size(), 60 * Page);
    }

    void init()
    {
        Warnings::watch();
        m_folder.emplace();
        m_file = m_folder->filePath("logbook");
    }

    void cleanup() { Warnings::verify(); }

    void anyDamageIsToldAndRecordingGoesOn()
    {
        Warnings::expectAbout("damaged");
        const int rounds = std::max(qEnvironmentVariableIntValue("STEWARD_LOGBOOK_DAMAGES"), 60);
        const int firstSeed = qEnvironmentVariableIntValue("STEWARD_SEED");
        for (int seed = firstSeed; seed < firstSeed + rounds; ++seed) {
            QRandomGenerator random(seed);
            QByteArray bytes = m_whole;
            const QString what = QString("seed %1, ").arg(seed) + damage(bytes, random);
            const auto report = qScopeGuard([&] {
                if (QTest::currentTestFailed())
                    qInfo() << what;
            });
            QFile::remove(m_file + "-journal");
            writeFile(m_file, bytes);

            // SQLite has no checksums, so a garbled text or number can pass for a good one.
            const bool isBroken = Sqlite(m_file)("PRAGMA integrity_check") != "ok";
            const auto [entries, error] = view();
            QVERIFY(error || (!isBroken && entries.size() > m_entries.size() - 30));
            QCOMPARE(contentsOf(m_file), bytes);

            const Entries later = recordALife();
            if (QTest::currentTestFailed())
                return;
            QCOMPARE(Sqlite(m_file)("PRAGMA integrity_check"), "ok");
            if (error) {
                QCOMPARE(spansOf(later), "Started, Stopped");
                QVERIFY(later.front().message.contains("logbook.damaged"));
                QCOMPARE(contentsOf(m_file + ".damaged"), bytes);
            }
            QVERIFY(QDir(m_folder->path()).entryList(QDir::Files).size() <= 3);
        }
    }

    void aReaderGetsWhatIsLeft_data()
    {
        QTest::addColumn<QByteArray>("bytes");
        QTest::newRow("last KiB lost") << m_whole.chopped(Page);
        QByteArray holed = m_whole;
        for (const qsizetype page : {m_whole.size() / Page / 3, m_whole.size() / Page / 3 * 2})
            holed.replace(page * Page, 4 * Page, QByteArray(4 * Page, '\0'));
        QTest::newRow("two holes") << holed;
    }

    void aReaderGetsWhatIsLeft()
    {
        QFETCH(QByteArray, bytes);
        writeFile(m_file, bytes);
        const auto [entries, error] = view();
        QVERIFY2(error.message().contains("it is damaged"), qPrintable(error.message()));
        QCOMPARE_GT(entries.size(), m_entries.size() * 3 / 4);
        for (const LogbookEntry &entry : entries)
            QVERIFY2(m_entries.contains(entry), qPrintable(QDebug::toString(entry)));

        Controller controller;
        const Logbook viewer(controller, {.file = m_file});
        QVERIFY(storyOf(answerOf(viewer.stateAt(m_entries.at(20).time))).contains("db Running"));
        QVERIFY(viewer.error());
    }

    void damageUnderARecorderIsFoundByItsReader()
    {
        Warnings::expectAbout("damaged");
        writeFile(m_file, m_whole);
        Controller controller;
        const Logbook logbook(controller, {.file = m_file});
        VERIFY_OK(bringUp(controller, {idle("db")}));
        QVERIFY(refresh(controller));
        entriesOf(logbook);
        writeFile(m_file, contentsOf(m_file).replace(20 * Page, Page, QByteArray(Page, '\0')));

        QCOMPARE_GT(entriesOf(logbook).size(), m_entries.size() / 2);
        QVERIFY(logbook.error());
        QCOMPARE(storyOf(entriesOf(logbook)), "Resumed, db Running");
        VERIFY_OK(logbook.error());
        QCOMPARE(spansOf(entriesIn(m_file + ".damaged")), "Started, Stopped, Started");
    }

    void aJournalRepairsTheFirstPage_data()
    {
        QTest::addColumn<bool>("isViewedFirst");
        QTest::newRow("for a viewer") << true;
        QTest::newRow("for a recorder") << false;
    }

    void aJournalRepairsTheFirstPage()
    {
        QFETCH(bool, isViewedFirst);
        // The two files as they are in the middle of a write by release 0.2. Without syncs, the
        // journal is valid from its first page on.
        const QString original = m_folder->filePath("original");
        writeFile(original, m_whole);
        const Sqlite writer(original);
        for (const char *statement : {"PRAGMA synchronous = OFF", "BEGIN",
                                      "PRAGMA user_version = 1", "DELETE FROM recorder"}) {
            QCOMPARE(writer(statement), "");
        }
        writeFile(m_file + "-journal", contentsOf(original + "-journal"));
        writeFile(m_file, QByteArray(m_whole).replace(0, Page, QByteArray(Page, '\x5a')));

        if (isViewedFirst)
            QCOMPARE(view(), std::pair(m_entries, Error()));
        QCOMPARE(recordALife().mid(0, m_entries.size()), m_entries);
        QVERIFY(!QFile::exists(m_file + ".damaged"));
    }

    void anotherFileInALogbooksPlaceIsLeftUntouched_data()
    {
        QTest::addColumn<QByteArray>("bytes");
        QTest::newRow("a dump")
            << QByteArray("\rServiceChanged last_alive INTEGER NOT NULL\n").repeated(200);
        QByteArray noise(5'000, '\0');
        std::ranges::generate(noise, QRandomGenerator(1));
        QTest::newRow("a picture") << noise;
    }

    void anotherFileInALogbooksPlaceIsLeftUntouched()
    {
        QFETCH(QByteArray, bytes);
        Warnings::expectAbout("not a logbook");
        recordALife();
        writeFile(m_file, bytes);
        Controller controller;
        const Logbook logbook(controller, {.file = m_file});
        VERIFY_OK(controller.start());
        QCOMPARE(entriesOf(logbook), Entries());
        QCOMPARE(logbook.error().kind(), Error::Kind::InvalidConfiguration);
        QCOMPARE(contentsOf(m_file), bytes);
    }

    void aGarbledLockFileCostsOnlyItsOwnEntries()
    {
        writeFile(m_file, m_whole);
        writeFile(m_file + ".lock", "1234\nkiosk\n[1,null,true,[1,2]]\n[7,null,true,[1,17");
        QCOMPARE(view(), std::pair(m_entries, Error()));
        QCOMPARE(recordALife().mid(0, m_entries.size()), m_entries);
    }

private:
    std::pair<Entries, Error> view() const
    {
        Controller controller;
        const Logbook viewer(controller, {.file = m_file});
        Entries entries = entriesOf(viewer);
        return {std::move(entries), viewer.error()};
    }

    // Gives all that the file holds afterwards.
    Entries recordALife() const
    {
        Entries entries;
        [&] {
            Controller controller;
            const Logbook logbook(controller, {.file = m_file});
            VERIFY_OK(bringUp(controller, {idle("new")}));
            QCOMPARE(shutDown(controller), Outcome());
            entries = entriesOf(logbook);
            VERIFY_OK(logbook.error());
            QVERIFY(storyOf(entries).contains("Started, new Starting, new Running"));
        }();
        return entries;
    }

    QByteArray m_whole;
    Entries m_entries;
    std::optional<QTemporaryDir> m_folder;
    QString m_file;
};

QTEST_GUILESS_MAIN(tst_LogbookDamage)
#include "tst_logbookdamage.moc"
