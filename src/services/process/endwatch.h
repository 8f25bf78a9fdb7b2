#pragma once

#include "platform/processgroup.h"

#include <Steward/context.h>

#include <mutex>
#include <optional>

namespace Steward {

// Kills a process group shortly before its run's time is up. It works from helper threads, because
// the service's own may be blocked on the program itself, or be running no timers.
class STEWARD_CORE_EXPORT EndWatch
{
public:
    // Of the run's time, what is kept for seeing the group go. A Worker's work may take all but a
    // fifth, and its `stop` comes after that.
    enum class Share { Fifth = 5, Tenth = 10 };

    // From the run's cancellation on, `tick` is called every few milliseconds, on a helper.
    EndWatch(Context context, Platform::ProcessGroup &group, Share share,
             std::function<void()> tick);
    ~EndWatch();
    Q_DISABLE_COPY_MOVE(EndWatch)

    // In `stop`: the program's time begins now, however long the run has waited for its turn.
    void restart();
    // When the group will be killed, as things stand.
    QDeadlineTimer killTime();

private:
    void begin();
    void look();
    void lookAgainIn(Duration wait);

    const Context m_context;
    Platform::ProcessGroup &m_group;
    const Share m_share;
    const std::function<void()> m_tick;

    std::mutex m_mutex; // guards the members down to m_alarm
    bool m_hasBegun = false;
    bool m_isOver = false;
    QDeadlineTimer m_deadline{QDeadlineTimer::Forever};
    Duration m_margin{};
    Duration m_interval{};
    Context::Alarm m_alarm;

    std::optional<std::stop_callback<std::function<void()>>> m_onCancel;
};

} // namespace Steward
