#pragma once

#include <QPointer>
#include <QScopedValueRollback>

#include <deque>
#include <functional>
#include <memory>

namespace Steward::Detail {

// Lets an item model make one change at a time.
//
// A slot may run an event loop, as a dialog does, in the middle of a model's signal. Views and
// proxies then hold row numbers that a second change would make wrong, and some have yet to hear of
// the first. So a change that comes meanwhile waits here. Copies share one queue, on one thread.
class ChangeQueue
{
public:
    using Step = std::function<void()>;

    // Makes the change now, or as soon as those before it are done. `afterwards` is for the signals
    // that views do not depend on, in whose slots the model goes on changing. Neither is called
    // once `context` has gone, and either may destroy the queue.
    void run(const QObject *context, Step change, Step afterwards = {}) const
    {
        const std::shared_ptr<State> state = m_state;
        state->waiting.push_back({context, std::move(change), std::move(afterwards)});
        if (state->isChanging)
            return;

        std::vector<Change> made;
        while (!state->waiting.empty()) {
            const QScopedValueRollback changing(state->isChanging, true);
            const Change &next = made.emplace_back(std::move(state->waiting.front()));
            state->waiting.pop_front();
            if (next.context)
                next.change();
        }
        for (const Change &done : made) {
            if (done.context && done.afterwards)
                done.afterwards();
        }
    }

private:
    struct Change
    {
        QPointer<const QObject> context;
        Step change;
        Step afterwards;
    };

    struct State
    {
        std::deque<Change> waiting;
        bool isChanging = false;
    };

    std::shared_ptr<State> m_state = std::make_shared<State>();
};

} // namespace Steward::Detail
