#pragma once

#include "services/process/boundedprocess.h"
#include "services/process/endwatch.h"
#include "services/process/signaldelay.h"

#include <Steward/process.h>

#include <QPromise>

#include <atomic>

namespace Steward {

// One run of a helper program: its launch, the verdict on its end, and its stop. It lives in the
// run's scope.
class ProcessRun final : public BoundedProcess // clazy:exclude=missing-qobject-macro
{
public:
    ProcessRun(const Context &context, std::shared_ptr<const Process> description);
    ~ProcessRun() override;

    Error begin();
    // Lets the program read its input, signals the group, and waits until all of it has gone.
    QFuture<Error> stop(QDeadlineTimer deadline);

protected:
    void customEvent(QEvent *) override;

private:
    // From `stop` until the group has gone.
    struct Stop
    {
        explicit Stop(Duration longestDelay) : delay(longestDelay) { }

        QPromise<Error> promise;
        SignalDelay delay;
        bool hasClosedInput = false;
        bool hasWaitedEnough = false;
    };

    void ended();
    void nudge();
    void continueStop();
    bool mayEndByItself();
    Error stopResult();
    Error exitError(Error::Kind kind) const;
    bool hasExitedWithOneOf(const QList<int> &codes) const;

    const Context m_context;
    const std::shared_ptr<const Process> m_description;
    std::optional<Stop> m_stop;
    bool m_endedInStop = false;
    std::atomic<bool> m_nudged = false;
    std::optional<EndWatch> m_watch; // once the program has started
};

} // namespace Steward
