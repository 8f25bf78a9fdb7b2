#include "api/application.h"

#include <QCoreApplication>

namespace Steward::Private {

namespace {

struct Registry
{
    std::mutex mutex;
    std::vector<std::weak_ptr<Engine>> engines; // mutex
    bool hasRoutine = false; // mutex
};

// Never destroyed, as the application object may itself be a static.
Registry &registry()
{
    static auto *const instance = new Registry;
    return *instance;
}

void stopAll()
{
    std::vector<std::shared_ptr<Engine>> engines;
    {
        const std::lock_guard lock(registry().mutex);
        registry().hasRoutine = false;
        for (const std::weak_ptr<Engine> &weak : std::exchange(registry().engines, {})) {
            if (auto engine = weak.lock())
                engines.push_back(std::move(engine));
        }
    }

    // Controllers first, so that a Supervisor inside one stops at its turn.
    for (const GroupSpec::Kind kind : {GroupSpec::Kind::Controller, GroupSpec::Kind::Supervisor}) {
        const auto isOfKind = [kind](const Machine &machine) {
            return machine.spec().kind == kind;
        };
        for (const std::shared_ptr<Engine> &engine : engines) {
            if (engine->read(isOfKind))
                engine->stop({.cause = Outcome::Cause::Quit});
        }
        for (const std::shared_ptr<Engine> &engine : engines) {
            if (engine->read(isOfKind) && engine->waitForStopped(QDeadlineTimer::Forever))
                engine->awaitHelpers();
        }
    }
}

} // namespace

void stopWithApplication(const std::shared_ptr<Engine> &engine)
{
    const std::lock_guard lock(registry().mutex);
    std::erase_if(registry().engines, std::mem_fn(&std::weak_ptr<Engine>::expired));
    registry().engines.push_back(engine);
    if (!std::exchange(registry().hasRoutine, true))
        qAddPostRoutine(stopAll);
}

} // namespace Steward::Private
