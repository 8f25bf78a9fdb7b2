#pragma once

#include "machine/time.h"

#include <Steward/newsfeed.h>

#include <condition_variable>
#include <list>
#include <map>
#include <mutex>

namespace Steward::Private {

// The news that waits for the reader of one NewsFeed. Safe on any thread. If the reader falls
// behind, news is first merged and at last dropped, so that memory stays bounded.
class NewsQueue
{
public:
    // Whether it only says that the reports have changed, and is left for the reader to fill in.
    static bool isUnreadReports(const News &news);

    // If this returns true, call notifyReader() once no lock is held.
    [[nodiscard]] bool add(News news);
    void notifyReader() { m_changed.notify_all(); }
    // Ends a gap.
    void open();
    // Puts how things stand ahead of all other news, whatever its size.
    void addSummary(std::list<News> summary);

    // If the last of these is a Gap, nothing more is accepted until open().
    std::list<News> take();
    bool wait(Instant deadline);
    void wake();

private:
    // News of the same type about the same service or check, and the same child if a name is
    // reused.
    using Topic = std::tuple<std::size_t, QString, quint64>;
    enum class Intake { Open, InGap, Ended };

    static std::optional<Topic> topicOf(const News &news);
    void append(News &&news);

    std::mutex m_mutex; // guards everything below
    std::condition_variable m_changed;
    std::list<News> m_news;
    std::map<Topic, std::list<News>::iterator> m_mergeable;
    std::size_t m_summarySize = 0; // how many of m_news do not count towards the limits
    Intake m_intake = Intake::Open;
    bool m_reportsWait = false;
    bool m_readerSleeps = false;
    bool m_woken = false;
};

} // namespace Steward::Private
