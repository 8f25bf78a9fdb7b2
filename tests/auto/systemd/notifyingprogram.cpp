// A program under systemd. Its first argument says what happens to it, and its second how it waits.

#include <Steward/Steward>
#include <Steward/Systemd>

#include <QCoreApplication>
#include <QSocketNotifier>

#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>

using namespace Steward;
using namespace std::chrono_literals;

namespace {

Service serviceFor(const QString &fate)
{
    Service service{.name = "job", .runToCompletion = true};
    if (fate == "completes") {
        service.run = [](const Context &) { return Error(); };
    } else if (fate == "fails") {
        service.start = [](const Context &) { return Error("no input"); };
        service.run = [](const Context &) { return Error(); };
    } else if (fate == "interrupted") {
        service.start = [](const Context &context) {
            std::raise(SIGTERM);
            context.sleep(1h);
            return Error("interrupted");
        };
        service.run = [](const Context &) { return Error(); };
    } else {
        service.runToCompletion = false;
        service.stop = [](QDeadlineTimer) {
            std::puts("flushed");
            std::fflush(stdout);
            return Error();
        };
    }
    return service;
}

// Says what it is doing, and lasts until the test closes the standard input.
void dawdle(const char *activity)
{
    std::puts(activity);
    std::fflush(stdout);
    while (std::getchar() != EOF) { }
}

// Stands for the program's own objects.
struct SlowDestructor
{
    ~SlowDestructor() { dawdle("tearing down"); }
};

} // namespace

int main(int argc, char *argv[])
{
    const QCoreApplication application(argc, argv);
    const QString fate = QCoreApplication::arguments().value(1);
    const QString wait = QCoreApplication::arguments().value(2);

    const bool quits = fate == "quits" || fate == "outlives the quit";
    if (quits)
        QObject::connect(&application, &QCoreApplication::aboutToQuit, [] { dawdle("saving"); });

    Controller controller(
        {.shutdownTimeout = 20s, .handleSignals = true, .stopOnQuit = fate != "outlives the quit"});
    if (controller.addService(serviceFor(fate)))
        return 2;
    if (fate == "handles messages")
        qInstallMessageHandler(
            [](auto, auto &, auto &text) { std::fputs(qPrintable(text), stderr); });
    notifySystemd(controller);
    if (wait == "log") {
        qInfo("fine");
        qWarning("two\n<0>lines");
        return 0;
    }
    if (quits) {
        // The test says when, with one byte.
        auto *input = new QSocketNotifier(STDIN_FILENO, QSocketNotifier::Read, &controller);
        QObject::connect(input, &QSocketNotifier::activated, input, [input] {
            input->setEnabled(false);
            QCoreApplication::quit();
        });
    }

    if (wait == "exec") {
        const SlowDestructor objects;
        return exec(controller);
    }

    if (wait == "loop")
        return controller.start() ? 2 : QCoreApplication::exec();

    // The other ways deliver none of the controller's signals.
    if (controller.start())
        return 2;
    const int code = controller.done().result().interrupted ? 1 : 0;
    if (wait == "exit")
        std::exit(code);
    return code;
}
