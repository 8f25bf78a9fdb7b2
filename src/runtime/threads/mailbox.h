#pragma once

#include "runtime/threads/threadwatch.h"

#include <QObject>

#include <atomic>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>

namespace Steward::Private {

using Closure = std::function<void()>;

// Jobs for one thread's event loop, which runs them in order and behind the calls already queued
// there. Unlike a queued call, a job can be run by hand, and ThreadSanitizer can follow it.
class Mailbox : public std::enable_shared_from_this<Mailbox>
{
public:
    // An urgent job goes ahead of the ordinary ones that wait.
    enum class Priority { Ordinary, Urgent };
    // How far one wake-up reaches: the number of the last ordinary job that it runs.
    using Reach = quint64;

    // Jobs run on the thread of this object, those that came earlier too. Deleting it drops them,
    // and all later ones.
    std::unique_ptr<QObject> open();

    void post(Closure job);
    // post() in two halves. The first is cheap enough to do under another lock, and one wake-up can
    // serve many jobs.
    [[nodiscard]] Reach push(Closure job, Priority priority = Priority::Ordinary);
    void wake(Reach reach);

    // On the mailbox's thread. Runs the urgent jobs and one other. False if there was no job.
    bool runOne();
    bool runUrgent();

    ThreadWatch &watch() { return m_watch; }

private:
    class Receiver;

    void runUpTo(Reach reach);
    std::pair<Closure, bool> takeOrdinary(Reach reach);

    ThreadWatch m_watch;

    std::mutex m_jobsMutex; // guards the members down to m_closed
    std::deque<Closure> m_jobs;
    std::deque<Closure> m_urgentJobs;
    Reach m_pushed = 0;
    bool m_closed = false;
    std::atomic<bool> m_mayHaveUrgentJobs = false;

    // A lock of its own, so that the thread being woken does not have to wait for it.
    std::mutex m_receiverMutex;
    QObject *m_receiver = nullptr; // m_receiverMutex
    Reach m_reachBeforeOpen = 0; // m_receiverMutex
};

} // namespace Steward::Private
