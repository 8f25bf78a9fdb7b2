#include <Steward/Exec>
#include <Steward/Logbook>

#include <QCoreApplication>

#include <cstdio>

// It names nothing of SQLite: Steward::Logbook must bring that, shared or static.
int main(int argc, char *argv[])
{
    const QCoreApplication application(argc, argv);
    Steward::Controller controller({.stopOnGiveUp = true});
    const auto start = [](const Steward::Context &) {
        return Steward::Error(QStringLiteral("no paper"));
    };
    if (controller.addService({.name = QStringLiteral("printer"), .start = start}))
        return 1;
    const Steward::Logbook logbook(controller, {.file = QStringLiteral("logbook.sqlite")});
    Steward::exec(controller);

    const QList<Steward::LogbookEntry> entries = logbook.entries({}, {}).result();
    for (const Steward::LogbookEntry &entry : entries)
        std::puts(qPrintable(entry.message));
    return logbook.error() ? 1 : 0;
}
