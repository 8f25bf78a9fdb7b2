// A night's worst faults, diagnosed as a technician with only a shell would.

#include "exampleprocess.h"
#include "files.h"
#include "stewardctl.h"

#include <QTemporaryDir>
#include <QTest>

using Testing::Stewardctl;

namespace {

// The pattern for the frame of the line that has this comment.
QString frameAt(const QByteArray &comment)
{
    const QByteArray source = Testing::contentsOf(DEADLOCK_SOURCE);
    const qsizetype line = source.left(source.indexOf(comment)).count('\n') + 1;
    return QString(R"(deadlock\.cpp:%1\b)").arg(line);
}

// The pattern for an entry that begins like this, and has that frame in its stack.
QString withFrame(const QString &head, const QString &frame)
{
    return "(?m)^" + head + ".*\n(    .*\n)*    .*" + frame;
}

} // namespace

class TestKioskHang : public QObject
{
    Q_OBJECT

    std::optional<QTemporaryDir> m_folder;

    QStringList arguments() const
    {
        return {"--no-faults", "--database", m_folder->filePath("sales.db"), "--control",
                m_folder->filePath("control")};
    }

    QString ctl(const QStringList &words) const
    {
        return Stewardctl(words, m_folder->filePath("control")).result();
    }

    QString log(const QStringList &options = {}) const
    {
        return ctl(QStringList{"log", m_folder->filePath("sales.db.logbook")} + options);
    }

    // Slowly, as each look starts a program.
    template <class Look>
    static QString await(const Look &look, const QString &pattern)
    {
        const QDeadlineTimer deadline(3 * Testing::Patience);
        QString seen = look();
        for (; !seen.contains(QRegularExpression(pattern)) && !deadline.hasExpired(); seen = look())
            Testing::linger(std::chrono::milliseconds(200));
        return seen;
    }

private Q_SLOTS:
    void init()
    {
        QTest::failOnWarning(QRegularExpression("."));
        m_folder.emplace();
    }

#define AWAIT_MATCH(look, pattern) VERIFY_MATCH(await([&] { return look; }, pattern), pattern)

    void deadlockIsFoundAndRemembered()
    {
        ExampleProcess kiosk(
            arguments()
            + QStringList{"--deadlock-after", "0", "--freeze-after", "0", "--freeze-for", "600"});
        AWAIT_MATCH(kiosk.transitions("gui"), "Frozen");

        const QString journalLine = frameAt("The journal hangs here");
        const QString paymentsLine = frameAt("The payments hang here");
        AWAIT_MATCH(ctl({"stacks", "journal"}), withFrame("journal: ", journalLine));
        AWAIT_MATCH(ctl({"stacks", "payments"}), withFrame("payments: ", paymentsLine));
        VERIFY_MATCH(ctl({"stacks"}), withFrame(R"(\(main thread\): )", R"(kiosk/main\.cpp:\d+)"));

        AWAIT_MATCH(ctl({"status"}),
                    R"((?s)^Not ready: .*\njournal \w+ Unhealthy .*)"
                    R"(\npayments \w+ Unhealthy .*\ngui \(check\) Unhealthy .*exit 1$)");
        AWAIT_MATCH(log(), withFrame("journal Hung", journalLine));
        AWAIT_MATCH(log(), withFrame("payments Hung", paymentsLine));

        // As systemd's watchdog does.
        const QString failedEnd = R"(\(application\) Ended with a failure)";
        kiosk.send(SIGTERM);
        AWAIT_MATCH(log(), failedEnd);
        kiosk.send(SIGKILL);
        QCOMPARE(kiosk.exitCode(), -1);

        VERIFY_MATCH(ctl({"status"}), "nothing listens.*\nexit 3$");
        const QString history = log({"--failures", "--since", "1h"});
        VERIFY_MATCH(history, withFrame("journal Hung", journalLine));
        VERIFY_MATCH(history, withFrame("payments Hung", paymentsLine));
        VERIFY_MATCH(history, failedEnd);
    }

    void fourthStartLeavesTheUploaderOut()
    {
        for (int crash = 0; crash < 3; ++crash) {
            ExampleProcess killed(arguments());
            AWAIT_MATCH(ctl({"status"}), "\nuploader Running ");
            AWAIT_MATCH(log(), QString(R"((?s)(\(application\) Started.*){%1})").arg(crash + 1));
        }
        ExampleProcess kiosk(arguments());
        AWAIT_MATCH(ctl({"status"}), "(?s)^Ready.*\nuploader Off ");
        QCOMPARE(ctl({"start", "uploader"}), "uploader is Running\nexit 0");
        kiosk.send(SIGTERM);
        QCOMPARE(kiosk.exitCode(), 0);
        QVERIFY(kiosk.errors().contains("the last 3 runs ended badly"));
    }
};

QTEST_GUILESS_MAIN(TestKioskHang)
#include "tst_kioskhang.moc"
