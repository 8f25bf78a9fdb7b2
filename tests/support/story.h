#pragma once

// For the small programs that tests run, which tell on standard output what happens to them.

#include "services.h"

#include <Steward/Exec>

#include <QTimer>

#include <cstdio>

namespace Testing {

inline void say(const QString &line)
{
    std::puts(qPrintable(line));
    std::fflush(stdout);
}

inline void require(const Error &error)
{
    if (error)
        qFatal("%s", qPrintable(error.message()));
}

inline Service talkative(const QString &name)
{
    const auto stop = [name](QDeadlineTimer) {
        say(name + (QCoreApplication::instance() ? " stop" : " stop without an application"));
        return Error();
    };
    return {.name = name, .stop = stop};
}

/// Calls \a action from the event loop, once the controller is ready.
inline void whenReady(Controller &controller, const std::function<void()> &action)
{
    QTimer::singleShot(0, &controller, [&controller, action] {
        if (blockUntil([&] { return controller.readiness().healthy; }))
            action();
    });
}

inline void tell(const Outcome &outcome)
{
    say(nameOf(outcome.cause)
        + (outcome.signalNumber ? ' ' + QString::number(outcome.signalNumber) : QString()));
    if (!outcome.isComplete())
        say(unfinishedOf(outcome));
}

/// Runs \a services under Steward::exec(), and tells the cause of the shutdown.
inline int execute(const ControllerOptions &options, const std::vector<Service> &services,
                   const std::function<void(Controller &)> &action = {})
{
    Controller controller(options);
    require(addAll(controller, services));
    QObject::connect(&controller, &Controller::stopped, tell);
    if (action)
        whenReady(controller, [&] { action(controller); });
    // Not flushed here: the hard exit must do that.
    return Steward::exec(controller, [] { std::puts("hard exit"); });
}

inline int executePair(const std::function<void(Controller &)> &action, bool handleSignals = false)
{
    return execute({.handleSignals = handleSignals}, {talkative("a"), talkative("b")}, action);
}

inline void quit(Controller &)
{
    QCoreApplication::quit();
}

} // namespace Testing
