// A program under systemd. Its first argument says what happens to it, and its second how it waits.

#include <Steward/Steward>
#include <Steward/Systemd>

#include <QCoreApplication>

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

// Stands for the program's own objects. It lasts until the test closes the standard input.
struct SlowDestructor
{
    ~SlowDestructor()
    {
        std::puts("tearing down");
        std::fflush(stdout);
        while (std::getchar() != EOF) { }
    }
};

} // namespace

int main(int argc, char *argv[])
{
    const QCoreApplication application(argc, argv);
    const QString fate = QCoreApplication::arguments().value(1);
    const QString wait = QCoreApplication::arguments().value(2);

    Controller controller({.shutdownTimeout = 20s, .handleSignals = true});
    if (controller.addService(serviceFor(fate)))
        return 2;
    notifySystemd(controller);

    if (wait == "exec") {
        const SlowDestructor objects;
        return exec(controller);
    }

    // The other ways deliver none of the controller's signals.
    if (controller.start())
        return 2;
    const int code = controller.done().result().interrupted ? 1 : 0;
    if (wait == "exit")
        std::exit(code);
    return code;
}
