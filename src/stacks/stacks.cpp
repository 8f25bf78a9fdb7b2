#include "api/inspection.h"
#include "stacks/tracesignal.h"

#include <Steward/controller.h>
#include <Steward/stacks.h>

using namespace Qt::StringLiterals;

namespace Steward {

Error traceHangs(Controller &controller)
{
    if (!Stacks::TraceSignal::take()) {
        return {Error::Kind::Unavailable,
                u"traceHangs() needs a real-time signal, and each is handled, ignored or blocked; "
                "leave one free, or call it earlier"_s};
    }
    Detail::setStackTracer(*Detail::GroupRef::of(&controller), Stacks::TraceSignal::stackOf);
    return {};
}

} // namespace Steward
