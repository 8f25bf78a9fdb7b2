#include "systemd/announcer.h"

#include "systemd/logging.h"

#include <systemd/sd-daemon.h>

#include <atomic>

namespace Steward::Private {

namespace {

void send(const char *message)
{
    static std::atomic<bool> warned = false;
    const int result = sd_notify(0, message);
    if (result < 0 && !warned.exchange(true))
        qCWarning(lcSystemd) << "Cannot notify systemd:" << qt_error_string(-result);
}

} // namespace

void Announcer::setStatus(const QString &status)
{
    const std::lock_guard lock(m_mutex);
    if (m_phase <= Phase::Ready && std::exchange(m_status, status) != status)
        send(QByteArray("STATUS=" + status.toUtf8()).constData());
}

void Announcer::becomeReady()
{
    const std::lock_guard lock(m_mutex);
    if (m_phase != Phase::Starting)
        return;
    m_phase = Phase::Ready;
    send("READY=1");
}

// A program cannot learn its TimeoutStartSec, so this asks for that setting's default, 90 s from
// now. systemd keeps a deadline that is later. After the start, it would put off the watchdog.
void Announcer::extendStart()
{
    const std::lock_guard lock(m_mutex);
    if (m_phase == Phase::Starting)
        send("EXTEND_TIMEOUT_USEC=90000000");
}

bool Announcer::isStarting()
{
    const std::lock_guard lock(m_mutex);
    return m_phase == Phase::Starting;
}

// A ping arms the watchdog whatever the unit's state. The start and the stop have timeouts of their
// own, so they get none.
void Announcer::ping()
{
    const std::lock_guard lock(m_mutex);
    if (m_phase == Phase::Ready)
        send("WATCHDOG=1");
}

void Announcer::beginShutdown()
{
    const std::lock_guard lock(m_mutex);
    beginShutdownLocked();
}

void Announcer::beginShutdownLocked()
{
    if (m_phase > Phase::Ready)
        return;
    // STOPPING=1 disarms the watchdog only in a unit that is running. It does not during
    // ExecStartPost= or a reload, nor if our last ping arrived after systemd had sent SIGTERM.
    if (m_hasWatchdog)
        send("WATCHDOG_USEC=0");
    // Before READY=1, systemd does not act on STOPPING=1. It waits for the outcome, because a job
    // that has completed still owes READY=1, and that has to come first.
    m_phase = m_phase == Phase::Ready ? Phase::Stopping : Phase::StoppingBeforeReady;
    if (m_phase == Phase::Stopping)
        send("STOPPING=1");
    send("STATUS=Stopping");
}

// To systemd, a program that exits without READY=1 has failed to start, even with code 0.
void Announcer::endShutdown(const Outcome &outcome)
{
    const std::lock_guard lock(m_mutex);
    beginShutdownLocked();
    if (std::exchange(m_phase, Phase::Stopping) == Phase::Stopping)
        return;
    if (outcome.cause == Outcome::Cause::Completed)
        send("READY=1");
    send("STOPPING=1");
}

} // namespace Steward::Private
