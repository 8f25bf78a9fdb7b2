// What reportProgress() shows. tst_machineprogress has what it does to the timeouts.

#include "futures.h"
#include "testing.h"

#include <cmath>

using namespace Testing;

class tst_Progress : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void init() { Warnings::watch(); }
    void cleanup() { Warnings::verify(); }

    void itShowsUntilItsStepEnds()
    {
        const Gate starting, stopping;
        const auto reports = [](const QString &text, const Gate &gate) {
            return [=](const auto &) {
                Context::current().reportProgress(text, 0.25);
                gate.pass();
                return Error();
            };
        };
        Controller controller;
        const Recorder recorder(controller);
        const auto told = [&] {
            return recorder.infos.isEmpty() ? ServiceInfo() : recorder.infos.last();
        };
        VERIFY_OK(launch(controller, {{.name = "a",
                                       .start = reports("migrating", starting),
                                       .stop = reports("saving", stopping)}}));
        WAIT_COMPARE(told().progressText, "migrating");
        QCOMPARE(told().progress, 0.25);
        starting.open();
        WAIT_COMPARE(told().state, ServiceState::Running);
        QCOMPARE(told().progressText, QString());
        QCOMPARE(told().progress, -1);

        controller.stop();
        WAIT_COMPARE(told().progressText, "saving");
        stopping.open();
        QVERIFY(awaitOutcome(controller).isComplete());
        QCOMPARE(told().progressText, QString());
    }

    void aFractionIsKeptInRange()
    {
        const Shared<Context> context;
        Controller controller;
        VERIFY_OK(bringUp(controller, {{.name = "a", .start = sharesContext(context)}}));
        for (const auto &[given, shown] :
             {std::pair(7.0, 1.0), {-3, -1}, {0, 0}, {std::nan(""), -1}}) {
            context.get().reportProgress("importing", given);
            QCOMPARE(infoOf(controller, "a").progress, shown);
        }
        context.get().reportProgress();
        QCOMPARE(infoOf(controller, "a").progressText, QString());
        QCOMPARE(infoOf(controller, "a").progressReports, 5U);
    }

    void aFloodQueuesOneSignal()
    {
        constexpr int Reports = 20'000;
        const Shared<Context> context;
        Controller controller;
        Recorder recorder(controller);
        VERIFY_OK(bringUp(controller, {{.name = "a", .start = sharesContext(context)}}));
        WAIT_COMPARE(recorder.transitions("a"), "Starting Running");
        recorder.infos.clear();
        for (int i = 1; i <= Reports; ++i)
            context.get().reportProgress(QString::number(i));
        WAIT_UNTIL(!recorder.infos.isEmpty());
        QCOMPARE(recorder.infos.first().progressText, QString::number(Reports));
    }

    void stopIsGivenTheExtendedDeadline()
    {
        const Gate gate;
        const Shared<Context> context;
        const Shared<QDeadlineTimer> deadline;
        Controller controller;
        VERIFY_OK(bringUp(controller, {{.name = "a",
                                        .start = sharesContext(context),
                                        .stop = recordsDeadline(deadline),
                                        .stopTimeout = 10s}}));
        QVERIFY(context.get().post([gate] { gate.pass(); }));
        const QFuture<Error> off = controller.stopService("a");
        linger(50ms);
        const Stopwatch stopwatch;
        context.get().reportProgress();
        gate.open();
        VERIFY_OK(resultOf(off));
        QVERIFY(stopwatch.spans(deadline.get(), 10s));
    }
};

QTEST_GUILESS_MAIN(tst_Progress)
#include "tst_progress.moc"
