#pragma once

#include "isolated/wire/link.h"
#include "services/process/boundedprocess.h"
#include "services/process/endwatch.h"

namespace Steward::Isolation {

// The process of one run: its launch, its kill when the run's time is up, and how it ended.
class ChildProcess final : public BoundedProcess // clazy:exclude=missing-qobject-macro
{
public:
    // `changed` is called from the event loop: when the process has ended, when shutdown has begun,
    // and every few milliseconds once the run is cancelled.
    ChildProcess(Context context, std::shared_ptr<const Link> link, std::function<void()> changed);
    ~ChildProcess() override;

    Error begin(const std::function<void(QProcess &)> &configure);
    // A Worker that has stopped by then is not killed.
    QDeadlineTimer deadlineForWorker();

    // Once it has ended.
    bool hasExitedWith(int code) const;
    Error howItEnded();
    // Kills what it has left behind. Gives whether all of that has gone.
    bool clearUp();
    // Has `changed` called in a later turn of the event loop. On any thread.
    void nudge();

protected:
    void customEvent(QEvent *) override;

private:
    void passErrorOutputOn();

    const Context m_context;
    const std::shared_ptr<const Link> m_link;
    const std::function<void()> m_changed;
    std::atomic<bool> m_nudged = false;
    std::optional<EndWatch> m_watch;
    std::optional<std::stop_callback<std::function<void()>>> m_onDrain;
};

} // namespace Steward::Isolation
