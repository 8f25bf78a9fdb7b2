#include <Steward/Test>

#include <QCoreApplication>

#include <cstdio>

using namespace std::chrono_literals;

// A scripted service fails to start, and is restarted an hour later by the manual clock.
int main(int argc, char *argv[])
{
    const QCoreApplication application(argc, argv);

    Steward::Test::ScriptedService script;
    script.failStarts(1);
    Steward::Service service = script.service(QStringLiteral("job"));
    service.restartPolicy = {.maxRestarts = 1, .initialBackoff = 1h, .maxBackoff = 1h};

    const auto clock = std::make_shared<Steward::Test::ManualClock>();
    Steward::Controller controller({.clock = clock});
    if (controller.addService(service) || controller.start())
        return 1;

    clock->advance(1h);
    std::printf("job started %d times\n", script.startCount());
    return 0;
}
