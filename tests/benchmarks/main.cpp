// Prints the table of docs/performance.md. Arguments choose rows by their keys.
// The exit code is 1 if a row is past its limit.

#include "measure.h"

#include <QCoreApplication>
#include <QLoggingCategory>

#include <cstdio>

namespace {

struct Row
{
    const char *key;
    const char *work;
    const char *beside; // null for a figure that stands alone
    const char *unit;
    std::optional<double> limit; // on the ratio, or on that figure
    Comparison (*measure)();
};

constexpr auto Rows = std::to_array<Row>({
    {"threads", "Start and stop 100 services, a thread each", "bare QThreads", "ms", 1.1,
     startAndStopBesideThreads},
    {"restart", "Restart with no backoff", "a new QThread for each run", "µs", 0.75,
     restartBesideNewThreads},
    {"restart-otp", "The same restart", "OTP's supervisor", "µs", 0.7, restartBesideOtp},
#ifdef HAS_LOGBOOK
    {"restart-logbook", "A restart with a logbook", "without", "µs", 2,
     restartWithLogbookBesideNone},
#endif
    {"children-otp", "Start and stop 10,000 children on shared threads", "OTP's supervisor", "ms",
     0.8, childrenBesideOtp},
    {"children-suture", "The same children", "suture", "ms", std::nullopt, childrenBesideSuture},
    {"call", "`Handle::call` round trip", "a queued call that fulfils a QPromise", "µs", 1,
     callBesideQueuedCall},
    {"calls", "A call and its answer, 5,000 in flight", "two queued `invokeMethod`s", "ns", 0.5,
     callsInFlightBesideQueuedCalls},
    {"calls-workers", "The same, to four Workers", "the same", "ns", 0.5,
     callsToFourWorkersBesideQueuedCalls},
    {"dropped", "A call whose future is dropped", "one queued `invokeMethod`", "ns", 1,
     droppedFuturesBesideQueuedCalls},
    {"post", "A post", "one queued `invokeMethod`", "ns", 0.5, postsBesideQueuedCalls},
    {"post-callers", "The same, from four threads", "the same", "ns", 0.5,
     postsOfFourCallersBesideQueuedCalls},
    {"post-large", "The same, with 4 KiB of arguments", "the same", "ns", 1,
     largePostsBesideQueuedCalls},
    {"signal", "A signal through `Handle::connect`", "a queued connection", "ns", 0.5,
     signalsBesideQueuedConnection},
    {"isolated-call", "A call to an isolated Worker, one at a time", "Qt Remote Objects", "µs", 1,
     [] { return isolatedBesideRemoteObjects("call"); }},
    {"isolated-calls", "The same, 5,000 in flight", "the same", "µs", 0.5,
     [] { return isolatedBesideRemoteObjects("calls"); }},
    {"isolated-large", "The same, with an argument of 16 MiB", "the same", "µs", 1,
     [] { return isolatedBesideRemoteObjects("large"); }},
    {"isolated-signals", "A signal of an isolated Worker", "the same", "µs", 0.5,
     [] { return isolatedBesideRemoteObjects("signals"); }},
    {"isolated-restart", "From its crash to the next answer, with no backoff",
     "launching the executable", "µs", 1.5, [] { return isolatedBesideRemoteObjects("restart"); }},
    {"readiness", "`readiness()` with 1,000 services", "10", "ns", 2,
     readinessOfAHundredTimesAsMany},
    {"scale-time", "Start and stop 100,000 children", "10,000", "ms", 13, timeOfTenTimesAsMany},
    {"scale-memory", "Memory for 100,000 children", "10,000", "KiB", 13, memoryOfTenTimesAsMany},
    {"detach", "Attach and detach 10,000 children", "1,000", "ms", 13,
     attachAndDetachTenTimesAsMany},
    {"memory", "Memory for each child on a shared thread", nullptr, "KiB", 2, memoryOfEachChild},
    {"idle", "Wake-ups in 3 s, with 100 services and no deadline due", nullptr, "", 0,
     wakeUpsWhileIdle},
    {"chain", "Start a chain of 1,000 `waitFor`", "100", "ms", 15, chainOfTenTimesAsMany},
    {"call-waiters", "A call with 1,000 services in `waitFor`", "none", "µs", 1.5,
     callAmongWaitersBesideNone},
    {"depends-chain", "Start a `dependsOn` chain of 10,000, and restart its root", "1,000", "ms",
     13, restartAChainOfTenTimesAsMany},
    {"depends-fan", "Start 10,000 dependants of one root, and restart it", "1,000", "ms", 13,
     restartAFanOfTenTimesAsMany},
    {"depends-idle", "Wake-ups in 3 s, with 1,000 services Waiting", nullptr, "", 0,
     wakeUpsWhileWaiting},
    {"timers", "Set, fire and end 100,000 `every` timers", "10,000", "ms", 15,
     tenTimesAsManyTimers},
    {"tasks", "Suspend, resume and destroy 100,000 tasks", "10,000", "ms", 13, tenTimesAsManyTasks},
    {"summary", "Sum up 10,000 children, half of which fail", "1,000", "ms", 13,
     summaryOfTenTimesAsMany},
    {"checks", "A round of 10,000 checks", "1,000", "ms", 15, roundOfTenTimesAsManyChecks},
    {"stop-helpers", "Stop 500 helper programs", "50", "ms", 15, stopTenTimesAsManyHelpers},
    {"stop-workers", "Stop 10,000 Workers, a thread each", "1,000", "ms", 15,
     stopTenTimesAsManyWorkers},
    {"done", "Memory after a million `done()` whose futures were dropped", nullptr, "MiB", 1,
     memoryOfDroppedFutures},
    {"watch",
     "The GUI's processor time each second, for a watched property that changes a million times",
     "100 times", "µs", 1.25, watchAMillionChangesBesideAHundred},
    {"throw", "Throw through 10 calls, with `Steward::Stacks`", "without", "µs", std::nullopt,
     throwWithStacksBesideWithout},
    {"stall-crashes", "The dashboard's longest stall: 20 crash loops with no backoff", nullptr,
     "ms", 100, [] { return longestStallOfDashboard("crashes"); }},
    {"stall-attaches", "The dashboard's longest stall: 10,000 attaches", nullptr, "ms", 100,
     [] { return longestStallOfDashboard("attaches"); }},
    {"stall-error", "The dashboard's longest stall: a 10 MB error", nullptr, "ms", 100,
     [] { return longestStallOfDashboard("error"); }},
#ifdef HAS_LOGBOOK
    {"stall-history", "The dashboard's longest stall: a week's history from a full logbook",
     nullptr, "ms", 100, [] { return longestStallOfDashboard("history"); }},
#endif
});

QString figure(double value, const QString &unit)
{
    const int decimals = value == 0 || value >= 100 ? 0 : value >= 10 ? 1 : 2;
    return (QLocale(QLocale::English).toString(value, 'f', decimals) + ' ' + unit).trimmed();
}

// Returns whether the row is within its limit.
bool print(const Row &row)
{
    const Comparison result = row.measure();
    const double judged = row.beside ? result.ours / result.theirs : result.ours;
    const QString limitUnit = row.beside ? QString("×") : ' ' + QString(row.unit);
    const QStringList cells{row.work,
                            figure(result.ours, row.unit),
                            row.beside,
                            row.beside ? figure(result.theirs, row.unit) : "",
                            row.beside ? figure(judged, "") + "×" : "",
                            row.limit ? (QString::number(*row.limit) + limitUnit).trimmed() : ""};
    std::printf("| %s |\n", qUtf8Printable(cells.join(" | ")));
    std::fflush(stdout);
    return !row.limit || judged <= *row.limit;
}

} // namespace

int main(int argc, char *argv[])
{
    const QCoreApplication application(argc, argv);
    QLoggingCategory::setFilterRules("steward.*=false");
    const QStringList keys = QCoreApplication::arguments().mid(1);

    QStringList known;
    for (const Row &row : Rows)
        known.append(row.key);
    for (const QString &key : keys) {
        if (!known.contains(key)) {
            qCritical("There is no row '%s'. Try: %s", qPrintable(key),
                      qPrintable(known.join(' ')));
            return 2;
        }
    }

    std::puts("| Work | Steward | Beside | Theirs | Ratio | Limit |\n|---|---|---|---|---|---|");
    bool allHold = true;
    for (const Row &row : Rows) {
        if (keys.isEmpty() || keys.contains(row.key))
            allHold = print(row) && allHold;
    }
    return allHold ? 0 : 1;
}
