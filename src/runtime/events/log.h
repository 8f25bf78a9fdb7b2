#pragma once

#include "machine/effect.h"
#include "runtime/threads/mailbox.h"
#include "runtime/threads/outstandingwork.h"
#include "values/text.h"

#include <Steward/checkresult.h>
#include <Steward/newsfeed.h>

#include <QLoggingCategory>

#include <atomic>
#include <condition_variable>

namespace Steward::Private {

const QLoggingCategory &lcController();
const QLoggingCategory &lcService();

// Logs a refused request on the calling thread, and hands the result on.
Error logRefusal(Error result);

// Lets a burst of lines through, and then one in each period.
class Allowance
{
public:
    bool take(Instant now, int burst, Duration period);

private:
    Instant m_spentUntil{};
};

// Limits how often one source of warnings can repeat itself.
class LogShare
{
public:
    // Gives the remark that ends the line, or nothing if the line is to be left out. A line that is
    // let through also draws on `common`.
    std::optional<QString> admit(Instant now, Allowance *common = nullptr);
    // True once: for the first error that has a stack.
    bool takeStackOf(const Error &error);
    // Returns whether that is a change.
    bool markUnhealthy(bool isUnhealthy = true)
    {
        return std::exchange(m_isUnhealthy, isUnhealthy) != isUnhealthy;
    }
    // A line has said that its source is down, so another is to say when it is up.
    void oweRecovery() { m_owesRecovery = true; }
    bool owesRecovery() const { return m_owesRecovery; }
    bool takeRecovery() { return std::exchange(m_owesRecovery, false); }

private:
    Allowance m_allowance;
    qint64 m_omitted = 0;
    bool m_stackTaken = false;
    bool m_isUnhealthy = false;
    bool m_owesRecovery = false;
};

// What happens to an engine's services. A message handler is users' code, so lines are queued under
// the engine's lock and written by a helper.
class Log
{
public:
    // With no lock held, before anything can be noted. The first use of a category calls the
    // application's category filter.
    static void prepare() { lcController(), lcService(); }

    // Under the engine's lock, which guards the shares.
    void note(const Tell::Changed &change);
    void note(const Tell::StateChanged &change, const Outcome &trigger);
    void note(const Tell::Warning &warning, LogShare &share, Instant now);
    // Returns whether that is a line.
    bool note(const Tell::Failed &failure, LogShare &share, Instant now);
    // With no share, the line is never left out.
    void note(const Tell::Trouble &trouble, LogShare *share, Instant now);
    // Of a check, or of a service that is Running. Only a change to or from Unhealthy is a line.
    void noteHealth(const QString &name, const CheckResult &health, LogShare &share, Instant now);
    void note(const News::Hang &hang);
    void note(const News::Request &request);
    // True once for each time that write() has to be called.
    bool takeNeedForWriter() { return m_needsWriter && m_needsWriter.exchange(false); }

    void write();
    void flush(Instant deadline);
    // At Stopped. From now on the writer counts as outstanding, and drops what a slow message
    // handler has not taken soon after `deadline`.
    void close(Instant deadline);
    // No further line is written.
    void silence() { m_isSilent = true; }
    static QString writerName() { return QStringLiteral("the message handler"); }

private:
    std::optional<QString> admit(LogShare &share, Instant now);
    void limitWriter();
    void add(Closure line);
    void warnOfStack(const QString &service, const Error &error) const;

    std::atomic<bool> m_needsWriter = false;
    std::atomic<bool> m_isSilent = false;

    std::mutex m_mutex; // guards everything below
    std::condition_variable m_written;
    Allowance m_allowance;
    std::deque<Closure> m_lines;
    qint64 m_dropped = 0;
    bool m_writing = false;
    bool m_closed = false;
    Instant m_writeUntil = Never;
    std::optional<OutstandingWork> m_outstanding;
};

} // namespace Steward::Private
