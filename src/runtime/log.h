#pragma once

#include "machine/effect.h"
#include "runtime/mailbox.h"

#include <QLoggingCategory>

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

// How much of the log one service has used.
struct LogShare
{
    Allowance allowance;
    qint64 omitted = 0;
};

// What happens to an engine's services. A message handler is users' code, so lines are queued under
// the engine's lock and written by a helper.
class Log
{
public:
    // Under the engine's lock.
    void note(const Tell::Changed &change);
    void note(const Tell::StateChanged &change);
    void note(const Tell::Failed &failure, LogShare &share, Instant now);
    // With no share, the line is never left out.
    void note(const Tell::Trouble &trouble, LogShare *share, Instant now);
    // True once for each time that write() has to be called.
    bool takeNeedForWriter() { return std::exchange(m_needsWriter, false); }

    void write();
    void flush(Instant deadline);

private:
    std::optional<QString> admit(LogShare &share, Instant now);
    void add(Job line);

    Allowance m_allowance; // the engine's lock
    bool m_needsWriter = false; // the engine's lock

    std::mutex m_mutex; // guards everything below
    std::condition_variable m_written;
    std::vector<Job> m_lines;
    qint64 m_dropped = 0;
    bool m_writing = false;
};

} // namespace Steward::Private
