#include "stacks/thrownstack.h"

#include "stacks/frames.h"

#include <algorithm>

namespace Steward::Stacks {

namespace {

// Otherwise a loop that throws from each handler would keep the stack of every round.
constexpr int MostHandledKept = 4;

// Qt Concurrent catches a QException, and has the future throw a copy for itself to keep.
bool isCopyByQtConcurrent(const QStringList &frames)
{
    const auto report = std::find_if(frames.begin(), frames.end(), [](const QString &frame) {
        return frame.startsWith(u"QFutureInterfaceBase::reportException(QException const&)");
    });
    const auto reporter = std::find_if(report, frames.end(), [](const QString &frame) {
        return !frame.contains(u"reportException");
    });
    return reporter != frames.end() && reporter->startsWith(u"QtConcurrent::");
}

} // namespace

ThrownStack::ThrownStack(std::span<const Address> calls, std::shared_ptr<const ThrownStack> handled)
    : m_calls(calls.begin(), calls.end()),
      m_modules(loadedModules())
{
    if (handled && handled->m_handledCount < MostHandledKept) {
        m_handledCount = handled->m_handledCount + 1;
        m_handled = std::move(handled);
    }
}

QStringList ThrownStack::frames() const
{
    const QStringList frames = framesOf(m_calls, *m_modules);
    return m_handled && isCopyByQtConcurrent(frames) ? m_handled->frames() : frames;
}

} // namespace Steward::Stacks
