#pragma once

#include <QObject>

#include <deque>
#include <functional>
#include <memory>
#include <mutex>

namespace Steward::Private {

using Job = std::function<void()>;

// Jobs for one thread's event loop, which runs them in order and behind the calls already queued
// there. Unlike a queued call, a job can be run by hand, and ThreadSanitizer can follow it.
class Mailbox : public std::enable_shared_from_this<Mailbox>
{
public:
    // Jobs run on the thread of this object. Deleting it drops them, and all later ones.
    std::unique_ptr<QObject> open();

    void post(Job job);
    // post() in two halves: the first is cheap enough to do under another lock. An urgent job goes
    // ahead of the ordinary ones that wait.
    enum class Priority { Ordinary, Urgent };
    void push(Job job, Priority priority = Priority::Ordinary);
    void wake(Priority priority = Priority::Ordinary);

    // On the mailbox's thread. Runs the urgent jobs and one other. False if there was no job.
    bool runOne();
    bool runUrgent();

private:
    class Receiver;

    bool runFirstOf(std::deque<Job> &jobs);

    std::mutex m_jobsMutex;
    std::deque<Job> m_jobs; // m_jobsMutex
    std::deque<Job> m_urgentJobs; // m_jobsMutex
    bool m_closed = false; // m_jobsMutex

    // A lock of its own, so that the thread being woken does not have to wait for it.
    std::mutex m_receiverMutex;
    QObject *m_receiver = nullptr; // m_receiverMutex
};

} // namespace Steward::Private
