#include "footprint.h"
#include "futures.h"
#include "shortage.h"
#include "testing.h"

#include <Steward/EventLoopCheck>
#include <Steward/Handle>
#include <Steward/Process>
#include <Steward/Supervisor>

#include <QScopeGuard>
#include <QThread>

using namespace Testing;

namespace {

// Qt says so itself when the system refuses a thread.
const QString QtsWarning = "QThread::start: (Thread creation error|Failed to create thread)";

class Plain final : public Worker // clazy:exclude=missing-qobject-macro
{
public:
    Error start(Context) override { return {}; }
};

/// A `run` that only its token ends.
Error awaitToken(const Context &context)
{
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait(lock, context.stopToken(), [] { return false; });
    return {};
}

std::shared_ptr<void> shortageOf(const QString &what)
{
    if (what == "threads")
        return std::make_shared<ThreadShortage>();
    return std::make_shared<EventLoopShortage>();
}

} // namespace

class tst_Exhaustion : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void init() { Warnings::watch(); }
    void cleanup() { Warnings::verify(); }

    void servicesFailClearlyAndRecover_data()
    {
        QTest::addColumn<QString>("resource");
        QTest::addColumn<QString>("message");
        const QString rationed = EventLoopShortage::Resource;
        QTest::newRow(EventLoopShortage::Resource)
            << rationed << "no thread could be had: the process has run out of " + rationed;
        QTest::newRow("threads") << "threads"
                                 << "no thread could be had: the system refused to start another";
    }

    void servicesFailClearlyAndRecover()
    {
        QFETCH(QString, resource);
        QFETCH(QString, message);
        Warnings::expectAbout(message);
        Warnings::allow(QtsWarning);
        const Handle<Plain> handle;
        Supervisor supervisor;
        VERIFY_OK(supervisor.attach(handle.service("old", std::make_unique<Plain>)));
        VERIFY_OK(supervisor.start());
        WAIT_COMPARE(stateOf(supervisor, "old"), ServiceState::Running);
        {
            const auto shortage = shortageOf(resource);
            VERIFY_OK(supervisor.attach(idle("once")));
            VERIFY_OK(supervisor.attach({.name = "retried",
                                         .start = returns(),
                                         .restartPolicy = retry(RestartPolicy::Unlimited, 1ms)}));
            VERIFY_OK(
                supervisor.attach({.name = "borrower", .start = returns(), .thread = thread()}));
            WAIT_UNTIL(infoOf(supervisor, "retried").totalRestarts > 20);
            WAIT_COMPARE(stateOf(supervisor, "once"), ServiceState::Failed);
            QCOMPARE(infoOf(supervisor, "once").error, Error(Error::Kind::Unavailable, message));
            WAIT_COMPARE(stateOf(supervisor, "borrower"), ServiceState::Running);

            // A restart keeps its thread.
            VERIFY_OK(supervisor.restartService("old"));
            WAIT_COMPARE(stateOf(supervisor, "old"), ServiceState::Running);
            VERIFY_OK(resultOf(handle.call([](Plain &) {})).error);
        }
        QVERIFY2(Warnings::count(QtsWarning) <= 1, "Retries flood the log");
        WAIT_COMPARE(stateOf(supervisor, "retried"), ServiceState::Running);
        VERIFY_OK(supervisor.restartService("once"));
        WAIT_COMPARE(stateOf(supervisor, "once"), ServiceState::Running);
    }

    void startIsRefusedAndWorksLater_data() { servicesFailClearlyAndRecover_data(); }
    void startIsRefusedAndWorksLater()
    {
        QFETCH(QString, resource);
        QFETCH(QString, message);
        Warnings::expectAbout(message);
        Warnings::allow(QtsWarning);
        Controller controller;
        VERIFY_OK(controller.addService(idle("db")));
        {
            // A message handler may ask the controller how it is.
            static const Controller *asked = nullptr;
            static QtMessageHandler next = nullptr;
            asked = &controller;
            next = qInstallMessageHandler(
                [](QtMsgType type, const QMessageLogContext &context, const QString &text) {
                    if (asked->state() == Controller::State::NeverStarted)
                        next(type, context, text);
                });
            const auto restore = qScopeGuard([] { qInstallMessageHandler(next); });
            const auto shortage = shortageOf(resource);
            QCOMPARE(controller.start(), Error(Error::Kind::Unavailable, message));
        }
        VERIFY_OK(bringUp(controller, {}));
        QCOMPARE(shutDown(controller), Outcome());
    }

    void whatRunsIsPolledAndStoppedInOrder_data() { servicesFailClearlyAndRecover_data(); }
    void whatRunsIsPolledAndStoppedInOrder()
    {
        QFETCH(QString, resource);
        const Log log;
        const Shared<CheckResult> answer;
        Controller controller({.shutdownTimeout = Patience});
        VERIFY_OK(controller.addHealthCheck({.name = "disk", .check = answers(answer)}));
        VERIFY_OK(
            bringUp(controller,
                    {traced(idle("db"), log),
                     traced({.name = "loop", .run = awaitToken, .status = answers(answer)}, log)}));

        const auto shortage = shortageOf(resource);
        answer.set(Health::Degraded);
        QVERIFY(refresh(controller));
        QCOMPARE(summaryOf(controller.status()), "healthy: db Ok, loop Degraded, disk Degraded");
        const QFuture<Outcome> done = controller.done();
        controller.stop();
        QCOMPARE(resultOf(done), Outcome());
        QCOMPARE(log.text("stop"), "loop stop, db stop");
    }

    void stuckChecksDoNotTakeTheLastThread()
    {
        Warnings::expectAbout("stuck");
        Warnings::allowAbout("never ran");
        const Gate gate, call;
        const auto release = qScopeGuard([&] {
            gate.open();
            call.open();
        });
        const Shared<bool> isStuck;
        const Handle<Plain> handle;
        const Log log;
        Controller controller({.shutdownTimeout = 2s});
        for (int i = 0; i < 20; ++i) {
            const auto check = [=](const std::stop_token &) {
                return isStuck.get() ? blocksAt(gate)() : Error();
            };
            VERIFY_OK(controller.addHealthCheck({.name = "stuck " + QString::number(i),
                                                 .check = check,
                                                 .interval = Never,
                                                 .timeout = 50ms}));
        }
        VERIFY_OK(bringUp(
            controller,
            {handle.service("worker", std::make_unique<Plain>),
             traced({.name = "loop", .run = awaitToken, .status = returns(), .probeTimeout = 50ms},
                    log)}));
        QVERIFY(refresh(controller));

        const ThreadShortage shortage;
        isStuck.set(true);
        QVERIFY(refresh(controller));
        QCOMPARE(controller.health(), Health::Unhealthy);
        handle.post([call](Plain &) { call.pass(); });
        QCOMPARE(kindOf(handle.call([](Plain &) {}, 10ms)), Error::Kind::Unavailable);
        call.open();

        const QFuture<Outcome> done = controller.done();
        controller.stop();
        const QString unfinished = unfinishedOf(resultOf(done));
        QCOMPARE(unfinished.count("abandoned"), gate.arrivals());
        QVERIFY2(!unfinished.contains("loop"), qPrintable(unfinished));
        QCOMPARE(log.text("stop"), "loop stop");
    }

    void aCheckThatWaitsForItsTokenGetsIt()
    {
        Controller controller;
        for (int i = 0; i < 20; ++i) {
            HealthCheck check = eventLoopCheck("gui " + QString::number(i), thread());
            check.timeout = 20ms;
            check.interval = Never;
            VERIFY_OK(controller.addHealthCheck(check));
        }
        VERIFY_OK(controller.start());
        const ThreadShortage shortage;
        QVERIFY(refresh(controller));
        QVERIFY(!controller.isLive());
        const QFuture<Outcome> done = controller.done();
        controller.stop();
        QCOMPARE(resultOf(done), Outcome());
    }

    void checksThatFoundNoThreadRunWhenThereIsRoom()
    {
        constexpr int Count = 20;
        const Gate gate;
        const Shared<bool> isStuck;
        Controller controller;
        const auto release = qScopeGuard([&] { gate.open(); });
        for (int i = 0; i < Count; ++i) {
            const auto check = [=](const std::stop_token &) {
                return isStuck.get() ? blocksAt(gate)() : Error();
            };
            VERIFY_OK(controller.addHealthCheck(
                {.name = QString::number(i), .check = check, .interval = Never, .timeout = Never}));
        }
        VERIFY_OK(controller.start());
        QVERIFY(refresh(controller));
        {
            const ThreadShortage shortage;
            isStuck.set(true);
            controller.refreshHealth();
            BLOCK_UNTIL(gate.isReached());
            linger();
        }
        WAIT_COMPARE(gate.arrivals(), Count);
    }

    void anAbandonedServiceEndsWithNoThreadToHelp()
    {
        Warnings::expectAbout("vendor");
        const Gate gate;
        const Log log;
        const int threads = threadCount();
        const auto threadsBeyond = [=] { return threadCount() - threads; };
        {
            Controller controller({.shutdownTimeout = 10ms});
            VERIFY_OK(
                launch(controller, {traced({.name = "vendor", .start = blocksAt(gate)}, log)}));
            BLOCK_UNTIL(gate.isReached());
            QCOMPARE(unfinishedOf(shutDown(controller)), "vendor Timeout abandoned");
        }
        WAIT_UNTIL(threadsBeyond() <= 1);
        const ThreadShortage shortage;
        gate.open();
        WAIT_UNTIL(log.contains("vendor deleted") && threadsBeyond() <= 0);
    }

    void aProgramFailsClearlyAndRecovers_data()
    {
#ifdef Q_OS_WIN
        QSKIP("Windows does not ration the handles of pipes");
#endif
        QTest::addColumn<int>("left");
        for (int left = 0; left <= 8; ++left)
            QTest::addRow("%d descriptors", left) << left;
    }

    void aProgramFailsClearlyAndRecovers()
    {
#ifndef Q_OS_WIN
        QFETCH(int, left);
        Warnings::expectAbout("helper");
        Warnings::allow("QProcess.*Cannot create pipe");
        Service helper = processService("helper", {"cat"});
        helper.restartPolicy = retry(RestartPolicy::Unlimited, 1ms);
        helper.thread = thread();
        Controller controller;
        VERIFY_OK(launch(controller, {helper}));
        {
            const DescriptorShortage shortage(left);
            WAIT_UNTIL(infoOf(controller, "helper").totalRestarts > 2);
            const QString message = infoOf(controller, "helper").error.message();
            QVERIFY2(message.startsWith("cannot start 'cat': ")
                         && message.contains(qt_error_string(EMFILE)),
                     qPrintable(message));
        }
        WAIT_COMPARE(stateOf(controller, "helper"), ServiceState::Running);
        QCOMPARE(shutDown(controller), Outcome());
#endif
    }

    void aProgramIsGivenItsTimeToEnd_data()
    {
        servicesFailClearlyAndRecover_data();
    }
    void aProgramIsGivenItsTimeToEnd()
    {
        QFETCH(QString, resource);
        const Log log;
        const auto listen = [log](QProcess &process) {
            connect(&process, &QProcess::readyReadStandardOutput, [log, &process] {
                log.add(QString::fromUtf8(process.readAllStandardOutput()).trimmed());
            });
        };
        Controller controller({.shutdownTimeout = Patience});
        VERIFY_OK(bringUp(controller, {processService("helper", {SAVING_PROGRAM, {}, listen})}));
        WAIT_COMPARE(log.text(), "up");

        const auto shortage = shortageOf(resource);
        QCOMPARE(shutDown(controller), Outcome());
        QCOMPARE(log.text(), "up, saved");
    }
};

QTEST_GUILESS_MAIN(tst_Exhaustion)
#include "tst_exhaustion.moc"
