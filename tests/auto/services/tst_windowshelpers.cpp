// On Windows: what a helper takes from its host, how it is asked to end, and that it never outlives
// its host.

#include "helper.h"
#include "processes.h"
#include "testing.h"

#include <QScopeGuard>
#include <QTemporaryDir>

using namespace Testing;

namespace {

/// An event that a child process could inherit.
class InheritableEvent
{
public:
    InheritableEvent()
    {
        SECURITY_ATTRIBUTES inheritable{sizeof inheritable, nullptr, TRUE};
        // Low numbers would stand for something of the child's own.
        for (int i = 0; i < 200; ++i)
            m_handles.push_back(CreateEventW(&inheritable, TRUE, FALSE, nullptr));
    }
    ~InheritableEvent() { std::ranges::for_each(m_handles, CloseHandle); }
    Q_DISABLE_COPY_MOVE(InheritableEvent)

    HANDLE handle() const { return m_handles.back(); }
    QString number() const { return QString::number(HandleToULong(handle())); }
    bool isSet() const { return WaitForSingleObject(handle(), 0) == WAIT_OBJECT_0; }

private:
    std::vector<HANDLE> m_handles;
};

/// A `configure` that passes a handle on, in an attribute list with room for \a room attributes.
auto passesOn(HANDLE handle, DWORD room)
{
    struct Startup
    {
        STARTUPINFOEXW info{};
        std::array<HANDLE, 4> handles{};
        alignas(void *) std::array<std::byte, 256> list{};
    };
    return [=](QProcess &process) {
        process.setCreateProcessArgumentsModifier([=, startup = std::make_shared<Startup>()](
                                                      QProcess::CreateProcessArguments *arguments) {
            auto *const list = LPPROC_THREAD_ATTRIBUTE_LIST(startup->list.data());
            const STARTUPINFOW &given = *arguments->startupInfo;
            startup->info = {given, list};
            startup->info.StartupInfo.cb = sizeof startup->info;
            startup->handles = {given.hStdInput, given.hStdOutput, given.hStdError, handle};
            SIZE_T size = startup->list.size();
            InitializeProcThreadAttributeList(list, room, 0, &size);
            UpdateProcThreadAttribute(list, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST,
                                      startup->handles.data(), sizeof startup->handles, nullptr,
                                      nullptr);
            arguments->startupInfo = &startup->info.StartupInfo;
            arguments->flags |= EXTENDED_STARTUPINFO_PRESENT;
        });
    };
}

bool hasConsole()
{
    DWORD process = 0;
    return GetConsoleProcessList(&process, 1) > 0;
}

} // namespace

class tst_WindowsHelpers : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void init() { Warnings::watch(); }
    void cleanup() { Warnings::verify(); }

    void itStartsCleanInAJobAndOpensNoWindow()
    {
        if (hasConsole())
            QSKIP("The helper would share this test's console");
        const InheritableEvent leaked;
        const Helper helper;
        Controller controller({.shutdownTimeout = Patience});
        VERIFY_OK(launch(controller, {helper.service({"describe", leaked.number()})}));
        WAIT_UNTIL(helper.hasPrinted(2));
        QCOMPARE(helper.lines.entries().last(), "in a job, no console window, 1 on its console");
        QVERIFY(!leaked.isSet());

        const HANDLE output = GetStdHandle(STD_OUTPUT_HANDLE);
        QCOMPARE(shutDown(controller), Outcome());
        QVERIFY(!hasConsole()); // it has left the helper's
        QCOMPARE(GetStdHandle(STD_OUTPUT_HANDLE), output);
    }

    // Wine hands no error mode on, so this looks at what Windows would go by.
    void itInheritsAnErrorModeWithoutTheLoadersDialog()
    {
        SetErrorMode(0);
        const Log launches;
        const auto configure = [launches](QProcess &process) {
            process.setCreateProcessArgumentsModifier([launches](auto *arguments) {
                const bool inherits = !(arguments->flags & CREATE_DEFAULT_ERROR_MODE);
                const bool isQuiet = GetErrorMode() & SEM_FAILCRITICALERRORS;
                launches.add(inherits && isQuiet ? "no dialog" : "a dialog");
            });
        };
        Controller controller({.shutdownTimeout = Patience});
        const Helper helper;
        VERIFY_OK(launch(controller, {helper.service({"describe"}, configure)}));
        WAIT_UNTIL(helper.hasPrinted(2));
        QCOMPARE(launches.entries(), QStringList{"no dialog"});
    }

    void configureMayPassAHandleOn()
    {
        const InheritableEvent leaked, passed;
        const Helper helper;
        Controller controller({.shutdownTimeout = Patience});
        VERIFY_OK(launch(controller, {helper.service({"describe", leaked.number(), passed.number()},
                                                     passesOn(passed.handle(), 2))}));
        WAIT_UNTIL(helper.hasPrinted(2));
        QVERIFY(helper.lines.entries().last().startsWith("in a job"));
        QVERIFY(passed.isSet());
        QVERIFY(!leaked.isSet());
        QCOMPARE(shutDown(controller), Outcome());
    }

    void itIsNotLaunchedOutsideItsJob()
    {
        Warnings::expectAbout("room for two more attributes");
        const InheritableEvent passed;
        const Counter launches;
        const auto configure = [&](QProcess &process) {
            passesOn(passed.handle(), 1)(process);
            connect(&process, &QProcess::started, [launches] { launches.next(); });
        };
        Controller controller;
        VERIFY_OK(launch(controller, {Helper().service({"idle"}, configure)}));
        WAIT_COMPARE(stateOf(controller, "helper"), ServiceState::Failed);
        QVERIFY(infoOf(controller, "helper").error.is(Error::Kind::InvalidConfiguration));
        QCOMPARE(launches.value(), 0);
    }

    void itsChildrenCannotLeaveTheJob()
    {
        const Helper helper;
        Controller controller({.shutdownTimeout = Patience});
        VERIFY_OK(launch(controller, {helper.service({"break away"})}));
        WAIT_UNTIL(helper.hasPrinted(2));
        QCOMPARE(helper.lines.entries().last(), QString("error %1").arg(ERROR_ACCESS_DENIED));
        QCOMPARE(shutDown(controller), Outcome());
    }

    void itsWindowIsClosed_data()
    {
        QTest::addColumn<QString>("delay");
        QTest::newRow("open already") << "0";
        QTest::newRow("opened after the stop has begun") << "700";
    }

    void itsWindowIsClosed()
    {
        QFETCH(QString, delay);
        const Helper helper;
        Controller controller({.shutdownTimeout = Patience});
        VERIFY_OK(launch(controller, {helper.service({"window", delay})}));
        WAIT_UNTIL(helper.hasPrinted(1));
        QCOMPARE(shutDown(controller), Outcome());
        QCOMPARE(helper.lines.entries().last(), "closed");
    }

    void aStopRightAfterTheLaunchIsStillGentle()
    {
        for (int run = 0; run < 5; ++run) {
            Controller controller({.shutdownTimeout = Patience});
            VERIFY_OK(bringUp(controller, {Helper().service({"idle"})}));
            QCOMPARE(shutDown(controller), Outcome());
        }
    }

    void onASharedConsoleOnlyItsOwnGroupIsAsked()
    {
        const bool isAllocated = AllocConsole();
        const auto leave = qScopeGuard([=] { isAllocated &&FreeConsole(); });
        QVERIFY(hasConsole());
        const Helper stopped, bystander;
        Controller controller({.shutdownTimeout = Patience});
        VERIFY_OK(launch(controller, {processService("stopped", stopped.process({"obey", "0"})),
                                      bystander.service({"describe"})}));
        WAIT_UNTIL(stopped.hasPrinted(1) && bystander.hasPrinted(2));
        QVERIFY(!bystander.lines.entries().last().endsWith(" 1 on its console"));
        VERIFY_OK(controller.restartService("stopped"));
        WAIT_UNTIL(stopped.hasPrinted(2));
        VERIFY_OK(infoOf(controller, "stopped").stopError);
        QVERIFY(isAlive(bystander.pid()));
        QCOMPARE(shutDown(controller), Outcome());
    }

    void aChildOnAConsoleOfItsOwnIsAskedToo()
    {
        if (hasConsole())
            QSKIP("A process that has a console can reach no other");
        const QTemporaryDir directory;
        const Helper helper;
        Controller controller({.shutdownTimeout = Patience});
        VERIFY_OK(
            launch(controller, {helper.service({"as Qt does", directory.filePath("saved")})}));
        WAIT_UNTIL(helper.hasPrinted(2));
        QCOMPARE(shutDown(controller), Outcome());
        QVERIFY(QFile::exists(directory.filePath("saved")));
    }

    void itsEndIsNamedInWindowsTerms_data()
    {
        QTest::addColumn<QString>("how");
        QTest::newRow("300") << "exited with code 300";
        QTest::newRow("-1") << "exited with code -1";
        QTest::newRow("0x80004005") << "exited with code 0x80004005";
        QTest::newRow("0xC0000135") << "failed to load with 0xC0000135 (DLL not found)";
        QTest::newRow("0xC0000096") << "crashed with 0xC0000096";
        QTest::newRow("0xE06D7363") << "crashed with 0xE06D7363 (unhandled C++ exception)";
    }

    void itsEndIsNamedInWindowsTerms()
    {
        QFETCH(QString, how);
        Warnings::expectAbout(how);
        Controller controller;
        VERIFY_OK(launch(controller, {Helper().service({"exit", QTest::currentDataTag()})}));
        WAIT_COMPARE(stateOf(controller, "helper"), ServiceState::Failed);
        QCOMPARE(infoOf(controller, "helper").error.chain().first(), "'" HELPER_PROGRAM "' " + how);
    }

    void aCodeThatQtTakesForACrashCanBePermanent()
    {
        Warnings::expectAbout("DLL not found");
        Process process = Helper().process({"exit", "0xC0000135"});
        process.permanentCodes = {int(0xC0000135)};
        Controller controller;
        VERIFY_OK(launch(controller, {processService("helper", process)}));
        WAIT_COMPARE(stateOf(controller, "helper"), ServiceState::Failed);
        QCOMPARE(infoOf(controller, "helper").error.kind(), Error::Kind::Permanent);
    }

    void itsOutputMayGoToAFile()
    {
        const QTemporaryDir directory;
        QFile file(directory.filePath("output"));
        Process process = Helper().process({"exit", "0"}, [&](QProcess &program) {
            program.setProcessChannelMode(QProcess::MergedChannels);
            program.setStandardOutputFile(file.fileName());
        });
        process.successCodes = {0};
        Controller controller;
        VERIFY_OK(launch(controller, {processService("helper", process)}));
        WAIT_COMPARE(stateOf(controller, "helper"), ServiceState::Completed);
        QVERIFY(file.open(QIODevice::ReadOnly));
        QVERIFY(file.readAll().endsWith("\nout of paper\n"));
    }

    void atLogOffTheHostIsToldBeforeIt()
    {
        Controller controller({.shutdownTimeout = Patience});
        VERIFY_OK(bringUp(controller, {Helper().service({"idle"})}));
        DWORD level = 0, flags = 0;
        QVERIFY(GetProcessShutdownParameters(&level, &flags));
        QCOMPARE_GT(level, DWORD(0x280)); // where every process begins
    }

    void nothingOutlivesAKilledHost()
    {
        QProcess host;
        host.start(HELPER_HOST, {HELPER_PROGRAM, "grandchild", "deaf"});
        QList<qint64> pids;
        while (pids.size() < 2) {
            WAIT_UNTIL(host.canReadLine());
            pids.append(host.readLine().trimmed().toLongLong());
        }
        QVERIFY(std::ranges::all_of(pids, isAlive));
        host.kill();
        QVERIFY(host.waitForFinished());
        WAIT_UNTIL(std::ranges::none_of(pids, isAlive));
    }
};

QTEST_GUILESS_MAIN(tst_WindowsHelpers)
#include "tst_windowshelpers.moc"
