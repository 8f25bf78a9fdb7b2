#pragma once

#include "runtime/events/signalqueue.h"

namespace Steward::Private {

// A signal that is being emitted. If one of its slots runs an event loop, newer signals are emitted
// inside that slot, and the receivers connected after it get this older one last. An Emission
// notices that, and finds the signal to emit afterwards so that they end up with the current state.
class Emission
{
public:
    Emission(const SignalQueue *source, Notice &notice);
    ~Emission();
    Q_DISABLE_COPY_MOVE(Emission)

    // What to emit next, if a newer signal has made this one out of date.
    std::optional<Notice> takeCorrection() { return std::move(m_correction); }

private:
    void overtakenBy(const Notice &newer);
    void correctInPlace();

    const SignalQueue *const m_source;
    Notice &m_notice;
    Emission *const m_outer;
    std::optional<Notice> m_correction;
    // What correctInPlace() overwrote. It is kept because the running slot may still point into it.
    std::optional<ServiceInfo> m_replaced;
};

} // namespace Steward::Private
