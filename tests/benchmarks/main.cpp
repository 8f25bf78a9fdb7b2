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
    const char *beside;
    const char *unit;
    double limit;
    Comparison (*measure)();
};

constexpr auto Rows = std::to_array<Row>({
    {"threads", "Start and stop 100 services, a thread each", "bare QThreads", "µs", 2,
     startAndStopBesideThreads},
    {"detach", "Attach and detach 10,000 children", "1,000", "µs", 15,
     attachAndDetachTenTimesAsMany},
});

} // namespace

int main(int argc, char *argv[])
{
    const QCoreApplication application(argc, argv);
    QLoggingCategory::setFilterRules("steward.*=false");
    const QStringList keys = QCoreApplication::arguments().mid(1);

    std::puts("| Work | Steward | Beside | Theirs | Ratio | Limit |\n|---|---|---|---|---|---|");
    bool allHold = true;
    for (const Row &row : Rows) {
        if (!keys.isEmpty() && !keys.contains(row.key))
            continue;
        const Comparison result = row.measure();
        const double ratio = result.ours / result.theirs;
        allHold = allHold && ratio <= row.limit;
        std::printf("| %s | %.0f %s | %s | %.0f %s | %.2f× | %g× |\n", row.work, result.ours,
                    row.unit, row.beside, result.theirs, row.unit, ratio, row.limit);
    }
    return allHold ? 0 : 1;
}
