#include "api/inspection.h"
#include "stacks/frames.h"
#include "stacks/tracesignal.h"

#include <Steward/controller.h>
#include <Steward/stacks.h>

using namespace Qt::StringLiterals;

namespace Steward {

namespace {

// A thread answers as soon as it is scheduled, unless it blocks the signal or is stuck in a driver.
constexpr Duration PatienceWithThread{2'000};

QStringList stackOfThread(Platform::ThreadId thread)
{
    const Stacks::Calls calls = Stacks::TraceSignal::callsOf(thread, PatienceWithThread);
    return Stacks::framesOf(calls.addresses(), *Stacks::loadedModules());
}

} // namespace

Error traceHangs(Controller &controller)
{
    if (!Stacks::TraceSignal::take()) {
        return {Error::Kind::Unavailable,
                u"traceHangs() needs a real-time signal, and each is handled, ignored or blocked; "
                "leave one free, or call it earlier"_s};
    }
    Detail::setStackTracer(*Detail::GroupRef::of(&controller), stackOfThread);
    return {};
}

} // namespace Steward
