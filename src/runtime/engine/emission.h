#pragma once

#include "runtime/engine/notices.h"

namespace Steward::Private {

// A signal that is being emitted. If one of its slots runs an event loop, the receivers after that
// slot hear newer signals first, and this one last. An Emission works out what puts that right.
class Emission
{
public:
    Emission(const Notices *source, Notice &notice);
    ~Emission();
    Q_DISABLE_COPY_MOVE(Emission)

    // What to emit next, if this signal was overtaken.
    std::optional<Notice> takeCorrection() { return std::move(m_correction); }

private:
    void overtakenBy(const Notice &newer);
    void correctInPlace();

    const Notices *const m_source;
    Notice &m_notice;
    Emission *const m_outer;
    std::optional<Notice> m_correction;
    std::optional<ServiceInfo> m_replaced; // the slot may still point into its strings and lists
};

} // namespace Steward::Private
