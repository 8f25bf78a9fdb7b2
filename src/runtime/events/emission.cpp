#include "runtime/events/emission.h"

namespace Steward::Private {

namespace {

thread_local Emission *innermost = nullptr;

ServiceInfo *infoIn(const Notice &notice)
{
    const auto *added = std::get_if<Tell::Added>(&notice);
    const auto *changed = std::get_if<Tell::Changed>(&notice);
    return added ? added->info.get() : changed ? changed->info.get() : nullptr;
}

// Null for a notice that is not about the state of a service.
const QString *serviceNameIn(const Notice &notice)
{
    if (const ServiceInfo *info = infoIn(notice))
        return &info->name;
    const auto *removed = std::get_if<Tell::Removed>(&notice);
    return removed ? &removed->name : nullptr;
}

// The notice to emit after `stale`, if `newer` makes it out of date.
std::optional<Notice> correctionOf(const Notice &stale, const Notice &newer)
{
    if (std::holds_alternative<Tell::StateChanged>(stale) && stale.index() == newer.index())
        return newer;

    const QString *name = serviceNameIn(stale);
    const QString *newerName = serviceNameIn(newer);
    if (!name || !newerName || *name != *newerName)
        return std::nullopt;
    // `newer` may be about a later child with the same name. The child to remove is the one in
    // `stale`, which the late receivers have just been told exists.
    if (std::holds_alternative<Tell::Removed>(newer)) {
        const ServiceInfo *info = infoIn(stale);
        return info ? Tell::Removed{info->serial, *name} : newer;
    }
    // Repeat an addition as a change, so that no receiver adds the service twice.
    if (const auto *added = std::get_if<Tell::Added>(&newer))
        return Tell::Changed{added->info};
    return newer;
}

} // namespace

Emission::Emission(const SignalQueue *source, Notice &notice)
    : m_source(source),
      m_notice(notice),
      m_outer(std::exchange(innermost, this))
{
    for (Emission *outer = m_outer; outer; outer = outer->m_outer) {
        if (outer->m_source == source)
            outer->overtakenBy(notice);
    }
}

Emission::~Emission()
{
    innermost = m_outer;
}

void Emission::overtakenBy(const Notice &newer)
{
    if (std::holds_alternative<Tell::Stopped>(newer))
        correctInPlace();
    else if (std::optional<Notice> correction = correctionOf(m_notice, newer))
        m_correction = std::move(correction);
}

// No signal may follow `stopped`, so a correction cannot be emitted. The ServiceInfo is passed by
// reference, though, so overwriting it gives the final state to the receivers not yet called.
void Emission::correctInPlace()
{
    if (!m_correction)
        return;
    ServiceInfo *stale = infoIn(m_notice);
    const ServiceInfo *newest = infoIn(*m_correction);
    if (stale && newest && stale->serial == newest->serial) {
        m_replaced = std::exchange(*stale, *newest);
        m_correction.reset();
    } else if (std::holds_alternative<Tell::StateChanged>(m_notice)) {
        m_correction.reset();
    }
}

} // namespace Steward::Private
