#pragma once

#include <Steward/healthreport.h>
#include <Steward/servicegroup.h>

#include <variant>

namespace Steward {

class NewsFeedPrivate;

/// One thing that happened in a group, as a NewsFeed gives it. The child of a Supervisor that runs
/// as a service is named "parent/child".
struct News
{
    /// A child has left its Supervisor, or that Supervisor has stopped.
    struct Removal
    {
        QString service{}; ///< The child's name.
    };

    /// A Controller's reports changed. These are the ones that held at NewsFeed::take(), except
    /// for the last before the state Stopping, which are those that held as the stop began.
    struct Reports
    {
        HealthReport status{}; ///< As Controller::status().
        HealthReport liveness{}; ///< As Controller::liveness().
        HealthReport readiness{}; ///< As Controller::readiness().
    };

    /// Where a thread stood when it was judged hung. This comes once for each hang, a little after
    /// the change of health, and only with traceHangs().
    struct Hang
    {
        QString service{}; ///< The service or check.
        QString message{}; ///< What its thread was executing.
        QStringList stack{}; ///< Innermost frame first.
    };

    /// An operator has asked for something through a ControlSocket.
    struct Request
    {
        QString service{}; ///< The service that it is about.
        QString message{}; ///< What was asked for.
    };

    /// The reader fell so far behind that news was dropped, from this moment on. How things stand
    /// comes next, as it does at the beginning.
    struct Gap
    {
    };

    /// What happened. Besides the types above, it is one of these:
    /// - ServiceInfo: a service was added or changed. A mere report of progress is no news.
    /// - ServiceEvent: a service failed.
    /// - HealthEntry: a check changed.
    /// - ServiceGroup::State: the group moved to that state.
    /// - Outcome: the group has stopped. This is the last news.
    std::variant<ServiceInfo, ServiceEvent, Removal, HealthEntry, Reports, ServiceGroup::State,
                 Outcome, Gap, Hang, Request>
        what{};
    QDateTime time{}; ///< When it happened, in wall-clock UTC.
    std::chrono::steady_clock::time_point steadyTime{}; ///< The same moment on the monotonic clock.
    /// How many changes or retries it stands for. With thousands of news waiting, those of one
    /// service or check are merged into the latest.
    qint64 count = 1;
};

/// Collects a group's news for a thread of your own, with no need of any event loop. Use it for
/// what has to go on while the GUI is frozen; otherwise the group's signals are simpler.
///
/// \code
/// while (feed.wait() && !token.stop_requested()) {
///     for (const Steward::News &news : feed.take()) {
///         if (const auto *failure = std::get_if<Steward::ServiceEvent>(&news.what))
///             raiseAlarm(news.time, failure->service);
///     }
/// }
/// \endcode
///
/// The first news tells how things stand: the group's state, and each service, child and check.
/// The group never waits for the reader, and what waits for a slow one is bounded.
///
/// Every function is safe on any thread, in any callback, and after the group has been destroyed.
/// One thread at a time reads a feed, and a group can have any number of feeds.
class STEWARD_CORE_EXPORT NewsFeed
{
public:
    /// Collects from now on, whether or not \a group has started. It starts no thread.
    explicit NewsFeed(const ServiceGroup &group);
    /// Drops what has not been taken. Like any object, it has to outlive the calls of its
    /// functions.
    ~NewsFeed();
    Q_DISABLE_COPY_MOVE(NewsFeed)

    /// Takes the news that waits, oldest first, and returns at once.
    QList<News> take();
    /// Blocks until there is news or wake() is called. Returns false if \a deadline comes first.
    bool wait(QDeadlineTimer deadline = QDeadlineTimer(QDeadlineTimer::Forever));
    /// Ends the wait() that is under way, or else the next one.
    void wake();

private:
    const std::unique_ptr<NewsFeedPrivate> d;
};

} // namespace Steward
