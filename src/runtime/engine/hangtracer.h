#pragma once

#include "platform/threadid.h"
#include "runtime/nesting/newsdesk.h"
#include "runtime/run/runhost.h"

namespace Steward::Private {

// Has the stack of a hung thread taken, and gives it to the log and the feeds.
class HangTracer
{
public:
    using Trace = std::function<QStringList(Platform::ThreadId)>;

    HangTracer(RunHost &host, const NewsDesk &news) : m_host(host), m_news(news) { }

    // Under the engine's lock.
    void setTrace(Trace trace) { m_trace = std::move(trace); }
    // `inForce` finds the function, which may be an ancestor's. It is called with no lock held.
    void trace(Transaction &transaction, News::Hang hang, ThreadWatch::Subject subject,
               std::function<Trace()> inForce);
    // Null if none was set on this engine.
    const Trace &ownTrace() const { return m_trace; }

private:
    RunHost &m_host;
    const NewsDesk &m_news;
    Trace m_trace;
    Allowance m_allowance;
};

} // namespace Steward::Private
