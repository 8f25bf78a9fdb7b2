#pragma once

// A configuration and a sequence of events, as plain data. Any sequence is a legal one: a step that
// does not apply when its time comes is skipped, so shrinking may drop whichever it likes.

#include "machine/spec.h"

#include <vector>

namespace Testing {

using namespace std::chrono_literals;
using namespace Steward;
using namespace Steward::Private;

enum class Action {
    Succeed, ///< One callback of a service returns well.
    Err, ///< One callback of a service returns badly.
    Settle, ///< All callbacks of a service return well, but for a `run` that is not cancelled.
    SettleAll,
    AnswerCheck,
    Wait, ///< Time passes, with a tick at each deadline.
    RaceTimer, ///< The next deadline comes, and the next step gets in ahead of its tick.
    Pause, ///< Time passes with the whole process frozen.
    Fail,
    ReportLate, ///< A run that is over reports something.
    Submit, ///< A service is offered work, which may begin at once.
    Interrupt, ///< A service is restarted in the middle of a post, which may outlast the wait.
    ToggleWaitFor,
    PollExtra,
    ReportProgress,
    ToggleThread, ///< A borrowed thread ends, or comes back.
    Start,
    Restart,
    SwitchOff,
    SwitchOn,
    Attach,
    Detach,
    Replace, ///< A child and all later ones are detached, and attached again at once.
    Refresh,
    Drain,
    Stop,
};

struct Step
{
    Action action = Action::Succeed;
    std::size_t target = 0; ///< Which service or check, modulo their number.
    std::size_t variant = 0; ///< Which callback, error or length of time, likewise.
};

struct Scenario
{
    GroupSpec group{};
    std::vector<ServiceSpec> services{};
    std::vector<CheckSpec> checks{};
    bool startsLate = false; ///< At an Action::Start, if any, and not before the first step.
    std::vector<Step> steps{};
    bool recovers = false; ///< After the steps, faults cease and every backoff passes.
    bool hangsAtTheEnd = false; ///< Nothing answers during the shutdown that follows the steps.
};

} // namespace Testing
