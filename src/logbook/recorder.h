#pragma once

#include "logbook/writer.h"

#include <Steward/controller.h>

#include <condition_variable>

namespace Steward::Private {

// Takes a controller's news to the Writer. run() is the recording thread, and the other public
// functions are safe on any.
class Recorder
{
public:
    Recorder(const Controller &controller, const std::shared_ptr<LogbookFile> &file,
             std::shared_ptr<Status> status);

    void run();
    // In place of run().
    void giveUp(const Error &why);

    // Records the start, and waits briefly until that would outlast a crash.
    void noteStart();
    // The controller's thread is at work. If a stop has begun, it has taken that up.
    void noteSignOfLife();
    // The same, for when the process may be about to exit. Waits until that would outlast it.
    void noteLastSignOfLife(SteadyTime deadline);
    // Waits until an attempt has been made to write all that has happened so far. False if the
    // deadline comes first.
    bool flush(SteadyTime deadline = SteadyTime::max());
    // Has run() make a last write and return. A program that takes itself apart is not frozen.
    void close();

private:
    struct Requests
    {
        bool start = false;
        SteadyTime signOfLife = SteadyTime::min(); // max() after the last
        quint64 flushes = 0;
        bool close = false;

        bool operator==(const Requests &) const = default;
    };

    enum class StartTrace { None, Spooled, Settled };

    // The flush in hand. Stacks that are being looked up get a moment to join it.
    struct Flush
    {
        Requests answers;
        std::optional<SteadyTime> awaitsStacksUntil;
    };

    void record();
    bool takeNews(const Requests &requests);
    void resumeIfCaughtUp();
    void attendToFlush(const Requests &requests);
    void awaitWork(const Requests &requests, bool hadNews);
    void request(const std::function<void(Requests &)> &change);
    qint64 mostBytesWaiting() const;

    const std::shared_ptr<NewsFeed> m_feed;
    const std::shared_ptr<Status> m_status;

    // The recording thread's.
    Backlog m_backlog;
    Chronicle m_chronicle{m_backlog};
    Writer m_writer;
    std::optional<Flush> m_flush;
    Requests m_flushed; // as they were when the latest finished flush began

    std::mutex m_mutex; // guards everything below
    std::condition_variable m_changed;
    Requests m_requests;
    StartTrace m_startTrace = StartTrace::None;
    SteadyTime m_spooledSignOfLife = SteadyTime::min();
    quint64 m_flushesDone = 0;
    bool m_hasFinished = false;
};

} // namespace Steward::Private
