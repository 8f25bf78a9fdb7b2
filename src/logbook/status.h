#pragma once

#include <Steward/error.h>

#include <functional>
#include <mutex>

namespace Steward::Private {

// What a logbook's threads have to say to its owner and to the log. Safe on any thread.
class Status
{
public:
    enum class Change { Entries, Error };
    // Called on any of those threads.
    using Listener = std::function<void(Change)>;

    Status(QString file, Listener listener);

    // Why the logbook is not recording or, failing that, why its latest answer may be incomplete.
    Error error() const;
    // The outcome of each attempt.
    void noteWrite(const Error &cause);
    void noteRead(const Error &cause);
    void noteNewEntries();
    void noteSetAside(const Error &damage);

    // The listener is not called after this has returned.
    void dropListener();
    // For when the threads may outlive main(), and with it the message handler and Qt's statics.
    void stopLogging();

private:
    Error errorUnderLock() const { return m_writeError ? m_writeError : m_readError; }
    void announceIfChanged(const Error &before);

    const QString m_file;

    mutable std::mutex m_mutex; // guards everything below
    Listener m_listener;
    Error m_writeError;
    Error m_readError;
    QString m_latestWarning;
    std::chrono::steady_clock::time_point m_warnedAt{};
    bool m_mayLog = true;
};

} // namespace Steward::Private
