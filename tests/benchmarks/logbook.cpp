// What a logbook adds to a restart with no backoff.

#include "measure.h"

#include <Steward/Logbook>

#include <QTemporaryDir>

using namespace Steward;

namespace {

// Enough for the loop to last through several writes.
constexpr int RecordedRestarts = 100'000;

double timeOfRestart(bool hasLogbook)
{
    const QTemporaryDir folder;
    Latch recovered(1);
    Controller controller;
    require(controller.addService(crashLoop(RecordedRestarts, recovered)));
    std::optional<Logbook> logbook;
    if (hasLogbook)
        logbook.emplace(controller, LogbookOptions{.file = folder.filePath("logbook")});

    const double total = microseconds([&] {
        require(controller.start());
        recovered.wait();
    });
    if (logbook) {
        qint64 failures = 0;
        const QList<LogbookEntry> entries = logbook->entries({}, {}).result();
        for (const LogbookEntry &entry : entries)
            failures += entry.kind == LogbookEntry::Kind::ServiceFailed ? entry.count : 0;
        if (failures != RecordedRestarts)
            qFatal("The logbook has %lld failures", failures);
    }
    return total / RecordedRestarts;
}

} // namespace

Comparison restartWithLogbookBesideNone()
{
    return compare(
        5, [] { return timeOfRestart(true); }, [] { return timeOfRestart(false); });
}
