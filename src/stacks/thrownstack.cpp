#include "stacks/thrownstack.h"

#include "stacks/symbols.h"

#include <algorithm>

using namespace Qt::StringLiterals;

namespace Steward::Stacks {

namespace {

// Otherwise a loop that throws from each handler would keep the stack of every round.
constexpr int MostHandledKept = 4;

QString frameText(const Place &place, Address address, const Module &module)
{
    const QString where = place.file.isEmpty() || place.line == 0
                              ? u"%1+0x%2"_s.arg(QString::fromLocal8Bit(pathOf(module)),
                                                 QString::number(address - module.base, 16))
                              : u"%1:%2"_s.arg(place.file, QString::number(place.line));
    return place.function.isEmpty() ? where : u"%1 at %2"_s.arg(place.function, where);
}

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
    QStringList frames;
    for (const Address call : m_calls) {
        const auto module =
            std::find_if(m_modules->begin(), m_modules->end(),
                         [call](const Module &each) { return each.contains(call); });
        if (module == m_modules->end()) { // code that was generated at run time
            frames.append(u"0x%1"_s.arg(call, 0, 16));
            continue;
        }
        for (const Place &place : placesAt(call, *module)) {
            // A sanitizer passes each throw on through a function of its own.
            if (!place.function.endsWith(u"__cxa_throw"))
                frames.append(frameText(place, call, *module));
        }
    }
    return m_handled && isCopyByQtConcurrent(frames) ? m_handled->frames() : frames;
}

} // namespace Steward::Stacks
