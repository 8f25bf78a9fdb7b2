// A program that quits as soon as one service has failed. Its arguments are the logbook's file,
// and the order in which things are destroyed.

#include "services.h"
#include "slowdisk.h"
#include "threadsanitizer.h"

#include <Steward/Exec>
#include <Steward/Logbook>

#include <QCoreApplication>

using namespace Testing;

namespace {

// Destroyed after most of Qt's statics. It gives a thread that was left behind time to go on.
struct LastStatic
{
    ~LastStatic()
    {
        isGone = true;
        const Duration syncDelay(qEnvironmentVariableIntValue("SYNC_DELAY"));
        std::this_thread::sleep_for(syncDelay * 3 + 5ms);
    }

    static inline std::atomic<bool> isGone = false;
} lastStatic;

void requireStatics()
{
    if (LastStatic::isGone)
        std::abort();
}

void prepare(Controller &controller, const Logbook &logbook, bool exits)
{
    if (addAll(controller, {idle("db"), {.name = "port", .start = throws()}}))
        std::abort();
    QObject::connect(&controller, &Controller::serviceFailed, &controller, [&logbook, exits] {
        if (exits)
            std::exit(0);
        logbook.entries({}, {}).then([](const QList<LogbookEntry> &) { requireStatics(); });
        QCoreApplication::quit();
    });
}

int runPlainly(Controller &controller, const Logbook &logbook)
{
    prepare(controller, logbook, false);
    return controller.start() ? 2 : QCoreApplication::exec();
}

} // namespace

int main(int argc, char *argv[])
{
    qInstallMessageHandler(
        [](QtMsgType, const QMessageLogContext &, const QString &) { requireStatics(); });
    std::unique_ptr<Controller> outlivingController;
    std::unique_ptr<Logbook> outlivingLogbook;
    QCoreApplication application(argc, argv);
    const LogbookOptions options{.file = QCoreApplication::arguments().value(1)};
    const QString order = QCoreApplication::arguments().value(2);

    if (order == "as in the manual" || order == "exit()") {
        Controller controller;
        const Logbook logbook(controller, options);
        prepare(controller, logbook, order == "exit()");
        return exec(controller);
    }
    if (order == "controller first") {
        std::optional<Logbook> logbook;
        Controller controller;
        return runPlainly(controller, logbook.emplace(controller, options));
    }
    if (order == "application first") {
        outlivingController = std::make_unique<Controller>();
        outlivingLogbook = std::make_unique<Logbook>(*outlivingController, options);
        return runPlainly(*outlivingController, *outlivingLogbook);
    }
    auto *controller = new Controller(&application);
    QObject *parent = &application;
    if (order == "child of the controller")
        parent = controller;
    return runPlainly(*controller, *new Logbook(*controller, options, parent));
}
