// The plugin that pluginhost loads.

#include <Steward/Controller>

#include <thread>

/// Runs a controller from start to end, away from the main thread. Returns whether that worked.
extern "C" Q_DECL_EXPORT bool supervise()
{
    bool worked = false;
    std::thread([&worked] {
        Steward::Controller controller;
        const auto job = [](const Steward::Context &) { return Steward::Error(); };
        worked = !controller.addService({.name = "job", .run = job, .runToCompletion = true})
                 && !controller.start() && controller.waitForStopped();
    }).join();
    return worked;
}
