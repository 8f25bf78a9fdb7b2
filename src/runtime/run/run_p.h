#pragma once

// What the files of Run share.

#include "runtime/engine/transaction.h"
#include "runtime/run/callback.h"
#include "runtime/run/run.h"

namespace Steward::Private {

// Held while users' code runs for a run, on any thread.
class Run::Callback
{
public:
    Callback(Run &run, Step step);
    ~Callback();
    Q_DISABLE_COPY_MOVE(Callback)

    // Whether the innermost callback on this thread is that step of that run.
    static bool isIn(const Run &run, Step step);

private:
    Run &m_run;
    const CallbackScope m_scope;
    const Step m_outerStep;
    const bool m_onThread;
};

template <class Function>
Error Run::call(QStringView callback, const Function &function, Step step)
{
    const Callback inProgress(*this, step);
    return callCatching(callback, m_name, function);
}

template <class Event, class... Arguments>
void Run::report(Event event, const Arguments &...arguments)
{
    Transaction(*m_engine)->deliver(m_id, event, arguments...);
}

} // namespace Steward::Private
