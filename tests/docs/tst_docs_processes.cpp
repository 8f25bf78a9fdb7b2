#include "pages/processes.h"

#include "services.h"
#include "testing.h"
#include "waiting.h"

#include <QDir>
#include <QTemporaryDir>
#include <QTest>

#include <atomic>
#include <mutex>

using namespace Qt::StringLiterals;
using namespace std::chrono_literals;
using namespace Steward;
using Testing::Warnings;

namespace {

// The page's modem, and what its reader and its probe have seen.
struct WatchedModem
{
    Service service()
    {
        Service service = modem([this](const QByteArray &line) {
            const std::lock_guard lock(mutex);
            lines.append(line.trimmed());
        });
        service.probeInterval = 10ms;
        service.restartPolicy.initialBackoff = 1ms;
        service.status = [this, probe = service.status] {
            if (shouldHang.exchange(false))
                currentProcess()->write("hang\n");
            const CheckResult result = probe();
            replies += result.health == Health::Ok ? 1 : 0;
            return result;
        };
        return service;
    }

    QByteArrayList received()
    {
        const std::lock_guard lock(mutex);
        return lines;
    }

    std::mutex mutex;
    QByteArrayList lines;
    std::atomic<int> replies = 0;
    std::atomic<bool> shouldHang = false;
};

} // namespace

// Runs the code of docs/processes.md.
class TestDocsProcesses : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void initTestCase();
    void cleanupTestCase();
    void init() { Warnings::watch(); }
    void cleanup() { Warnings::verify(); }
    void theRecipesWorkTogether();
    void aHungModemIsRestarted();
    void eachRunsProcessSaysThatItIsDestroyed();

private:
    QTemporaryDir m_directory;
    // Under Wine the path has no drive, and the directory is on another.
    const QString m_helper = QFileInfo(QStringLiteral(HELPER)).absoluteFilePath();
};

void TestDocsProcesses::initTestCase()
{
    QVERIFY(m_directory.isValid());
    QVERIFY(QDir::setCurrent(m_directory.path()));
    const QString suffix = m_helper.endsWith(".exe") ? u".exe"_s : QString();
    for (const QString &name : {u"modemd"_s, u"migrate"_s})
        QVERIFY(QFile::copy(m_helper, name + suffix));
    const QString path = QDir::toNativeSeparators(m_directory.path()) + QDir::listSeparator();
    qputenv("PATH", path.toLocal8Bit() + qgetenv("PATH"));
}

// Windows cannot remove the current directory.
void TestDocsProcesses::cleanupTestCase()
{
    QDir::setCurrent(QDir::tempPath());
}

void TestDocsProcesses::theRecipesWorkTogether()
{
    WatchedModem watched;
    Service first = migration(u"migration.log"_s);
    first.restartPolicy = {.maxRestarts = 1, .initialBackoff = 1ms};
    Service second = watched.service();
    second.dependsOn = {first.name};

    Warnings::expectAbout("'migrate' exited with code 1");
    Warnings::allowAbout("no reply"); // on a busy machine
    Controller controller;
    VERIFY_OK(controller.addService(first));
    VERIFY_OK(controller.addService(second));
    VERIFY_OK(controller.start());

    WAIT_UNTIL(watched.replies >= 3);
    QVERIFY(watched.received().contains("report 1"));
    QVERIFY(!watched.received().contains("ok"));
    QCOMPARE_GE(watched.received().size(), 3);

    QCOMPARE(Testing::stateOf(controller, first.name), ServiceState::Completed);
    QFile log(u"migration.log"_s);
    QVERIFY(log.open(QIODevice::ReadOnly | QIODevice::Text));
    QCOMPARE(log.readAll(), "last words\nmigrated\n");
}

void TestDocsProcesses::aHungModemIsRestarted()
{
    Warnings::expectAbout("no reply");
    WatchedModem watched;
    Controller controller;
    VERIFY_OK(controller.addService(watched.service()));
    VERIFY_OK(controller.start());
    WAIT_UNTIL(watched.replies > 0);

    const qsizetype runs = watched.received().count("report 1");
    watched.shouldHang = true;
    WAIT_UNTIL(watched.received().count("report 1") > runs);
}

void TestDocsProcesses::eachRunsProcessSaysThatItIsDestroyed()
{
    std::atomic<int> alone = 0;
    std::atomic<int> asReceiver = 0;
    const auto configure = [&](QProcess &process) {
        connect(&process, &QObject::destroyed, [&] { ++alone; });
        connect(&process, &QObject::destroyed, &process, [&] { ++asReceiver; });
    };
    Controller controller;
    const QString name = u"modem"_s;
    VERIFY_OK(controller.addService(
        processService(name, {.program = u"modemd"_s, .configure = configure})));
    VERIFY_OK(controller.start());
    WAIT_COMPARE(Testing::stateOf(controller, name), ServiceState::Running);

    controller.stop();
    WAIT_COMPARE(alone.load(), 1);
    WAIT_COMPARE(asReceiver.load(), 1);
}

QTEST_GUILESS_MAIN(TestDocsProcesses)

#include "tst_docs_processes.moc"
