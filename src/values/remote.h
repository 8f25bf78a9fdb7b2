#pragma once

// A Worker in a child process has a run in each process. The host's run makes every decision, and
// the child's gives the Worker its Context. These are what each sees of the other.

#include "values/probekind.h"
#include "values/ticketgate.h"

#include <Steward/detail/work.h>

#include <QVariantMap>

#include <array>

namespace Steward::Detail {

// The callback that the child's Worker is executing. The host may read it at any moment, or after a
// crash, so it is only ever a hint.
struct Activity
{
    std::array<char16_t, 32> what; // empty outside any callback
    std::array<char, 128> file;
    quint32 line;
    std::chrono::steady_clock::time_point since;
    std::chrono::steady_clock::time_point allowedUntil;
};

// Of a function that was given to Context::every().
enum class RepeatNews { IsSet, Succeeded, Failed };

// For the host's run, on its thread.
class RemoteWorker
{
public:
    virtual bool hasRoomForWork() = 0;
    // `allowedUntil` is the end of the timeout that its caller gave, or the epoch.
    virtual void offer(WorkTicket ticket, Work &work,
                       std::chrono::steady_clock::time_point allowedUntil) = 0;
    // Calls `answered` once: when the Worker's thread has answered, or the process has ended.
    virtual void probe(Private::ProbeKind kind,
                       std::function<void(const Error &thrown)> answered) = 0;
    // For as long as the receiver lives.
    virtual void watchProperties(QObject *receiver, std::function<void(QVariantMap)> arrived) = 0;
    virtual void askForProperties() = 0;

protected:
    ~RemoteWorker() = default;
};

// For the child's run, on any thread. It takes what would have gone to the machine.
class RemoteSupervisor
{
public:
    // As the functions of Context that have these names.
    virtual void fail(const Error &error) = 0;
    virtual void complete() = 0;
    virtual void refreshHealth() = 0;
    virtual void reportProgress(const QString &text, double fraction) = 0;
    virtual void warn(const QString &what, const Error &error) = 0;
    virtual Error waitFor(const QString &service) = 0;
    virtual QDeadlineTimer stopDeadline() = 0;

    virtual void noteRepeat(std::size_t key, RepeatNews news) = 0;
    virtual void stopped(const Error &error) = 0;
    // Until the result is destroyed, the run has work of its own: a task, or with no limit a post.
    virtual std::shared_ptr<void> holdForOwnWork(std::optional<Duration> timeLimit) = 0;
    // As such work that has waited gets its turn. If this is false, it is dropped.
    virtual bool admitOwnWork() = 0;

protected:
    ~RemoteSupervisor() = default;
};

} // namespace Steward::Detail
