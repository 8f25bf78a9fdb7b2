#include "healthserver.h"
#include "inbox.h"
#include "options.h"

#include <Steward/Exec>

#include <QCoreApplication>

#include <cstdlib>
#include <thread>

using namespace std::chrono_literals;

namespace {

// Holds up the shutdown, so that a load balancer sees 503 while the other services still work.
Steward::Service drainService(std::chrono::seconds delay)
{
    const auto wait = [delay](QDeadlineTimer) {
        std::this_thread::sleep_for(delay);
        return Steward::Error();
    };
    return {.name = "drain", .stop = wait};
}

} // namespace

int main(int argc, char *argv[])
{
    const QCoreApplication application(argc, argv);
    const Options options = parseOptions();

    // A turn may take four fifths of the budget, so the budget grows faster than the drain.
    Steward::Controller controller(
        {.shutdownTimeout = 5s + 2 * options.drain, .handleSignals = true});

    Steward::Service http = Steward::workerService("http", [&] {
        return std::make_unique<HealthServer>(controller, options.address, options.port);
    });
    http.importance = Steward::Importance::Critical; // A busy port ends the program.

    // The server is added first, so it stops last and answers throughout the shutdown.
    if (controller.addService(http)
        || controller.addService(inboxService(options.name, options.directory))
        || controller.addService(drainService(options.drain))
        || controller.addHealthCheck(diskCheck())) {
        return EXIT_FAILURE;
    }
    return Steward::exec(controller);
}
