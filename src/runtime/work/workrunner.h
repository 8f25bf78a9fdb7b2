#pragma once

#include "runtime/work/worklist.h"

namespace Steward::Private {

class WorkQueue;

// Executes a queue's work on the thread of one run.
class WorkRunner
{
public:
    WorkRunner(std::shared_ptr<WorkQueue> queue, std::shared_ptr<Run> run);

    static Error cancelledWhileWaiting();

    // One time slice of the work that waits, once no callback is under way.
    void runInTurn() const;
    // Begins a task with a time limit at once.
    void spawn(const std::shared_ptr<Detail::Work> &work) const;

private:
    class Begun;

    static Task<> finishLater(Task<Error> rest, std::shared_ptr<Begun> begun);

    void runSlice() const;
    void offer(Detail::WorkTicket ticket, Detail::Work &work, Instant allowedUntil) const;
    void begin(const std::shared_ptr<Detail::Work> &work, const Callback &callback) const;
    void await(const std::shared_ptr<Detail::Work> &work, Detail::Work::Rest rest,
               WorkList::Suspended place) const;

    std::shared_ptr<WorkQueue> m_queue;
    std::shared_ptr<Run> m_run;
};

} // namespace Steward::Private
