#pragma once

#include "runtime/threads/afterunlock.h"
#include "values/disposal.h"

#include <Steward/outcome.h>

#include <QFuture>

#include <deque>

namespace Steward::Private {

// The futures that done() has given out, which finish at Stopped.
//
// Each caller gets its own, because a QFuture takes only one continuation. A program that polls
// done() would pile them up, and Qt has no weak reference to a future. So once in a long while a
// future is marked in a way that shows whether it is still in use, and is given out again if not.
class DoneFutures
{
public:
    QFuture<Outcome> add();
    void finish(const Outcome &outcome, AfterUnlock &afterUnlock);
    // After finish(): all of them, to wait until the helpers have finished each.
    std::vector<QFuture<void>> finishing() const { return m_finishing; }
    // Before finish(), this cancels them.
    void release(Disposal::Objects &released);

private:
    class Reusable;

    std::vector<std::shared_ptr<QPromise<Outcome>>> m_promises;
    std::deque<std::shared_ptr<Reusable>> m_reusables; // the newest few
    std::vector<QFuture<void>> m_finishing;
};

} // namespace Steward::Private
