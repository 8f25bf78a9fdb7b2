#pragma once

#include "runtime/threads/mailbox.h"

#include <Steward/error.h>

#include <QFuture>

#include <atomic>
#include <variant>

namespace Steward::Private {

enum class Step { None, Start, Stop };

// A start or a stop whose result is put off until futures finish: those that its callback gave to
// startedWhen() or stoppedWhen(). Only isAwaited() may be called while another thread has the step.
class AsyncStep
{
public:
    struct Progress
    {
        QList<Error> errors; // of the futures that are over
        bool isWaiting = false;
    };

    using Future = std::variant<QFuture<Error>, QFuture<void>>;

    static bool isOver(const QFuture<void> &future);

    // From the callback.
    void add(const Future &future) { m_futures.push_back(future); }
    bool hasFutures() const { return !m_futures.empty(); }

    // On the service's thread, after the callback. `changed` is called whenever a future ends.
    void await(Step step, QObject *scope, const Closure &changed);
    bool isAwaited() const { return m_step != Step::None; }
    Step step() const { return m_step; }
    Progress progress(const QString &service) const;
    void reset();

private:
    std::vector<Future> m_futures;
    std::atomic<Step> m_step = Step::None;
};

} // namespace Steward::Private
