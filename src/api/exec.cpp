#include "api/application.h"
#include "api/controller_p.h"
#include "api/waiting.h"

#include <Steward/exec.h>

#include <QCoreApplication>

namespace Steward {

using namespace Private;

namespace {

// exit() would overwrite the code of an application that is already on its way out. A loop that
// still runs is the proof that it is not.
void exitUnlessExiting()
{
    QEventLoop witness;
    const auto exitIfRunning = [&] {
        if (witness.isRunning())
            QCoreApplication::exit(0);
    };
    QMetaObject::invokeMethod(&witness, exitIfRunning, Qt::QueuedConnection);
    witness.exec();
}

int runEventLoop(Controller &controller)
{
    const QObject connections;
    QObject::connect(&controller, &Controller::stopped, &connections, exitUnlessExiting);
    QObject::connect(&controller, &QObject::destroyed, &connections, exitUnlessExiting,
                     Qt::QueuedConnection);
    return QCoreApplication::exec();
}

} // namespace

int exec(Controller &controller, std::function<void()> beforeHardExit)
{
    const ControllerPrivate &d = ControllerPrivate::of(controller);
    const std::shared_ptr<Engine> engine = d.engine; // a slot may delete the controller
    const bool isUnderWay = engine->state() != GroupState::NeverStarted && !d.hasEmittedStopped;
    if (isUnderWay)
        *d.hearsQuit = false;
    else if (d.start(&controller, d.startOptions, false))
        return 1;
    d.stopsOnQuit = true;

    const ExitGuard exitGuard(std::move(beforeHardExit));
    int code = runEventLoop(controller);
    engine->stop({.cause = Outcome::Cause::Quit});
    waitForStopped(*engine);
    awaitHelpers(*engine);
    stopThoseThatStopAtQuit();
    QCoreApplication::sendPostedEvents(); // what those helpers have queued

    const Outcome outcome = engine->read(&Machine::outcome).value_or(Outcome{.interrupted = true});
    if (code == 0
        && (outcome.error || !outcome.isComplete() || outcome.interrupted
            || hasQuitLeftWorkUnfinished()))
        code = 1;
    exitGuard.exitIfStuck(code);
    return code;
}

} // namespace Steward
