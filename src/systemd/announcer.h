#pragma once

#include <Steward/outcome.h>

#include <mutex>

namespace Steward::Private {

// Sends systemd its messages, in an order that it acts on correctly. Any thread may call any
// function, as often as it likes; what is repeated or comes too late is dropped.
class Announcer
{
public:
    explicit Announcer(bool hasWatchdog) : m_hasWatchdog(hasWatchdog) { }

    void setStatus(const QString &status);
    void becomeReady();
    void extendStart();
    void ping();
    void beginShutdown();
    void endShutdown(const Outcome &outcome);
    // True until READY=1 or the shutdown.
    bool isStarting();

private:
    enum class Phase { Starting, Ready, StoppingBeforeReady, Stopping };

    void beginShutdownLocked();

    const bool m_hasWatchdog;
    std::mutex m_mutex;
    Phase m_phase = Phase::Starting; // m_mutex
    QString m_status; // m_mutex
};

} // namespace Steward::Private
