#pragma once

#include "logbook/chronicle.h"
#include "logbook/pace.h"
#include "logbook/store.h"

#include <condition_variable>

namespace Steward::Private {

// Takes a controller's news to the file. run() is the recording thread, and the other public
// functions are safe on any.
class Recorder
{
public:
    enum class Change { Entries, Error };
    // Called on the recording thread, and never after close() has returned.
    using Listener = std::function<void(Change)>;

    Recorder(const Controller &controller, const LogbookOptions &options, Listener listener);

    void run();
    // In place of run().
    void giveUp(const Error &why);

    // Waits until an attempt has been made to write all that has happened so far.
    void flush(SteadyTime deadline = SteadyTime::max());
    // Has run() make a last write and return.
    void close();

    Error error() const;
    Store &store() { return m_store; }

private:
    void takeNews();
    void record(bool isAsked);
    Pace::Load load() const;
    bool isDue() const;
    enum class Lock { AwaitUnlessFailing, Await };
    void write(Lock lock = Lock::AwaitUnlessFailing);
    void setError(const Error &cause);
    void tell(Change change);

    NewsFeed m_feed;
    Store m_store;

    // The recording thread's.
    Backlog m_backlog;
    Chronicle m_chronicle{m_backlog};
    Pace m_pace;
    std::optional<SteadyTime> m_gatheringEnds; // set while news is being gathered
    bool m_fileSaysRunning = false;
    QString m_latestWarning;
    SteadyTime m_warnedAt{};

    mutable std::mutex m_mutex; // guards everything below
    std::condition_variable m_changed;
    Listener m_listener;
    Error m_error;
    quint64 m_flushesAsked = 0;
    quint64 m_flushesDone = 0;
    bool m_isClosing = false;
    bool m_hasFinished = false;
};

} // namespace Steward::Private
