#pragma once

#include "platform/stopwakeups.h"
#include "runtime/threads/supervisionthread.h"

#include <optional>
#include <stop_token>

namespace Steward::Private {

// A callback on the application's token.
class ParentWatch
{
public:
    ParentWatch(const std::stop_token &token, Closure stopped)
        : m_callback(std::in_place, token, std::move(stopped))
    {
    }

    ~ParentWatch()
    {
        const Platform::StopWakeups wakeups;
        m_callback.reset();
    }
    Q_DISABLE_COPY_MOVE(ParentWatch)

private:
    std::optional<std::stop_callback<Closure>> m_callback;
};

// An engine's supervision thread, from start() until Stopped, and the moment that its timer is set
// for. Only that thread can set the timer, so others ask it to.
class Ticker
{
public:
    using ParentCallback = std::shared_ptr<ParentWatch>;

    void start(std::shared_ptr<SupervisionThread> thread);
    // Keeps the callback on the parent token for as long as the thread. Does nothing after stop().
    void keep(const ParentCallback &callback);
    // Restores the OS signals, and gives the job that ends the thread.
    [[nodiscard]] Closure stop();

    bool isRunning() const { return m_thread != nullptr; }
    const std::shared_ptr<Mailbox> &mailbox() const { return m_thread->mailbox(); }

    // Whether to ask the thread for rearm(). Once it has been asked, this is false until then.
    bool needsRearming(Instant next, Instant now);

    // On the supervision thread.
    void expectArming() { m_wakesAt = Instant::min(); }
    void arm(Instant next);
    void rearm(Instant next);

private:
    std::shared_ptr<SupervisionThread> m_thread;
    ParentCallback m_parentCallback;
    Instant m_wakesAt = Never;
    Instant m_lastRearmed{};
};

} // namespace Steward::Private
