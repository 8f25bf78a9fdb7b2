#include "runtime/run/callback.h"

#include "runtime/engine/engine.h"
#include "runtime/run/run.h"

namespace Steward::Private {

namespace {

thread_local const CallbackScope *innermost = nullptr;
thread_local const Engine *ownerOfThisThread = nullptr;

} // namespace

CallbackScope::CallbackScope(const Engine &engine, Run *run)
    : m_engine(engine),
      m_run(run),
      m_outer(std::exchange(innermost, this))
{
}

CallbackScope::~CallbackScope()
{
    innermost = m_outer;
}

bool CallbackScope::isInside(const Engine &engine)
{
    for (const CallbackScope *scope = innermost; scope; scope = scope->m_outer) {
        if (scope->m_engine.isPartOf(engine))
            return true;
    }
    return ownerOfThisThread && ownerOfThisThread->isPartOf(engine);
}

bool CallbackScope::isInsideAny()
{
    return innermost || ownerOfThisThread;
}

void CallbackScope::dedicateThreadTo(const Engine &engine)
{
    ownerOfThisThread = &engine;
}

void CallbackScope::neverReturn()
{
    for (; innermost; innermost = innermost->m_outer) {
        if (innermost->m_run)
            innermost->m_run->leaveCallback();
    }
}

Run *CallbackScope::innermostRun()
{
    return innermost ? innermost->m_run : nullptr;
}

} // namespace Steward::Private
