// On Unix: what a helper takes from its host, and that it never outlives it.

#include "helper.h"
#include "processes.h"
#include "testing.h"

#include <Steward/Supervisor>

#include <QDir>

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

using namespace Testing;

namespace {

QList<qint64> guardiansOf(qint64 host)
{
    QList<qint64> guardians;
    for (const QString &entry : QDir("/proc").entryList(QDir::Dirs)) {
        QFile arguments("/proc/" + entry + "/cmdline");
        if (statusOf(entry.toLatin1(), "PPid").toLongLong() == host
            && arguments.open(QIODevice::ReadOnly)
            && arguments.readAll().contains("steward-guardian")) {
            guardians.append(entry.toLongLong());
        }
    }
    return guardians;
}

} // namespace

class tst_ProcessIsolation : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void init() { Warnings::watch(); }
    void cleanup() { Warnings::verify(); }

    void itStartsClean()
    {
        sigset_t blocked, before;
        sigemptyset(&blocked);
        sigaddset(&blocked, SIGTERM);
        pthread_sigmask(SIG_BLOCK, &blocked, &before);
        const auto handler = std::signal(SIGUSR1, SIG_IGN);
        const int leaked = open("/dev/null", O_RDONLY);
        const auto restore = qScopeGuard([&] {
            close(leaked);
            std::signal(SIGUSR1, handler);
            pthread_sigmask(SIG_SETMASK, &before, nullptr);
        });

        const Helper helper;
        const auto passOn = [leaked](QProcess &process) {
            process.setChildProcessModifier([leaked] { dup2(leaked, 500); });
        };
        Controller controller({.shutdownTimeout = Patience});
        VERIFY_OK(launch(controller, {helper.service({"describe"}, passOn)}));
        WAIT_UNTIL(helper.hasPrinted(2));
        QCOMPARE(helper.lines.entries().last(), "0 1 2 500 no terminal");
        QCOMPARE(shutDown(controller), Outcome());
    }

    void theHostsTerminalDoesNotStopIt()
    {
        const int terminal = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
        const auto closeTerminal = qScopeGuard([terminal] { close(terminal); });
        QVERIFY(grantpt(terminal) == 0 && unlockpt(terminal) == 0);
        QProcess host;
        host.setChildProcessModifier([name = QByteArray(ptsname(terminal))] {
            setsid(); // so the terminal that it opens becomes its controlling one
            dup2(open(name.constData(), O_RDWR), STDIN_FILENO);
        });
        host.start(HELPER_HOST, {HELPER_PROGRAM, "describe"});
        const auto end = qScopeGuard([&] {
            host.kill();
            host.waitForFinished();
        });
        QByteArray output;
        WAIT_UNTIL((output += host.readAll()).contains("terminal"));
        QVERIFY(output.contains("no terminal"));
        QCOMPARE(tcgetpgrp(terminal), pid_t(host.processId()));
        QCOMPARE(write(terminal, "typed\n", 6), 6);
        WAIT_UNTIL((output += host.readAll()).contains("read typed"));
    }

    void aStoppedProcessIsWokenToEnd()
    {
        const Helper helper;
        Controller controller({.shutdownTimeout = Patience});
        VERIFY_OK(launch(controller, {helper.service({"obey", "0"})}));
        WAIT_UNTIL(helper.hasPrinted(1));
        QCOMPARE(kill(pid_t(helper.pid()), SIGSTOP), 0);
        QCOMPARE(shutDown(controller), Outcome());
    }

    void aSessionOfItsOwnIsStillAGroup()
    {
        const auto newSession = [](QProcess &process) {
#if QT_VERSION >= QT_VERSION_CHECK(6, 7, 0)
            process.setUnixProcessParameters(QProcess::UnixProcessFlag::CreateNewSession);
#else
            process.setChildProcessModifier([] { setsid(); });
#endif
        };
        const Helper helper;
        Controller controller({.shutdownTimeout = Patience});
        VERIFY_OK(launch(controller, {helper.service({"grandchild", "plain"}, newSession)}));
        WAIT_UNTIL(helper.hasPrinted(2));
        QCOMPARE(getsid(pid_t(helper.pid(1))), pid_t(helper.pid(0)));
        QCOMPARE(shutDown(controller), Outcome());
        QVERIFY(!isAlive(helper.pid(1)));
    }

    void nothingOutlivesAKilledHost_data()
    {
        QTest::addColumn<QStringList>("arguments");
        QTest::addColumn<int>("processes");
        QTest::newRow("the program") << QStringList{"deaf"} << 1;
        QTest::newRow("its child") << QStringList{"grandchild", "deaf"} << 2;
        QTest::newRow("one that has dropped privileges") << QStringList{"demote"} << 1;
    }

    void nothingOutlivesAKilledHost()
    {
        QFETCH(QStringList, arguments);
        QFETCH(int, processes);
        if (arguments.first() == "demote" && geteuid() != 0)
            QSKIP("Only root has privileges to drop");
        QProcess host;
        host.setChildProcessModifier([] { setpgid(0, 0); });
        host.start(HELPER_HOST, QStringList(HELPER_PROGRAM) + arguments);
        QList<qint64> pids;
        for (; processes > 0; --processes) {
            WAIT_UNTIL(host.canReadLine());
            pids.append(host.readLine().trimmed().toLongLong());
        }
        WAIT_COMPARE(guardiansOf(host.processId()).size(), 1);
        pids += guardiansOf(host.processId());
        QVERIFY(std::ranges::all_of(pids, isAlive));
        QCOMPARE(kill(-pid_t(host.processId()), SIGKILL), 0); // its whole group, as `timeout` does
        QVERIFY(host.waitForFinished());
        WAIT_UNTIL(std::ranges::none_of(pids, isAlive));
    }

    void theGuardianIsReplacedAndEndsWithTheLastHelper()
    {
        const Helper helper;
        Supervisor supervisor;
        VERIFY_OK(supervisor.start());
        VERIFY_OK(supervisor.attach(processService("first", helper.process({"idle"}))));
        WAIT_COMPARE(guardiansOf(getpid()).size(), 1);
        const qint64 first = guardiansOf(getpid()).first();
        QCOMPARE(kill(pid_t(first), SIGKILL), 0);
        WAIT_UNTIL(!isAlive(first));
        VERIFY_OK(supervisor.attach(processService("second", helper.process({"idle"}))));
        WAIT_UNTIL(helper.hasPrinted(2) && guardiansOf(getpid()).size() == 1);
        const QFuture<Outcome> stopped = supervisor.stop();
        WAIT_UNTIL(stopped.isFinished());
        QCOMPARE(guardiansOf(getpid()).size(), 0);
    }

    void tooManyHelpersFailClearly()
    {
        Warnings::expectAbout("run out of file descriptors");
        rlimit usual{};
        getrlimit(RLIMIT_NOFILE, &usual);
        const rlimit few{UnderThreadSanitizer ? 128U : 1'024U, usual.rlim_max};
        QCOMPARE(setrlimit(RLIMIT_NOFILE, &few), 0);
        const auto restore = qScopeGuard([&] { setrlimit(RLIMIT_NOFILE, &usual); });

        const int count = int(few.rlim_cur) / 2;
        Controller controller({.shutdownTimeout = Patience});
        for (int index = 0; index < count; ++index)
            VERIFY_OK(
                controller.addService(processService(QString::number(index), {"sleep", {"600"}})));
        VERIFY_OK(controller.start());
        const auto countOf = [&](ServiceState state) {
            return std::ranges::count(controller.services(), state, &ServiceInfo::state);
        };
        WAIT_COMPARE(countOf(ServiceState::Starting), 0);
        QVERIFY(countOf(ServiceState::Running) > 0);
        QCOMPARE(countOf(ServiceState::Running) + countOf(ServiceState::Failed), count);
        for (const ServiceInfo &info : controller.services())
            QVERIFY2(!info.error || info.error.is(Error::Kind::Unavailable),
                     qPrintable(info.error.message()));
        QCOMPARE(shutDown(controller), Outcome());
    }
};

QTEST_GUILESS_MAIN(tst_ProcessIsolation)
#include "tst_processisolation.moc"
