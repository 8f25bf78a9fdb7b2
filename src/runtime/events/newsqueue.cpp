#include "runtime/events/newsqueue.h"

#include "platform/sleeping.h"

namespace Steward::Private {

namespace {

constexpr std::size_t MostNewsUnmerged = 2'048;
// Room for ten thousand services to change and fail at once.
constexpr std::size_t MostNewsWaiting = 32'768;

} // namespace

bool NewsQueue::isUnreadReports(const News &news)
{
    const auto *reports = std::get_if<News::Reports>(&news.what);
    return reports && reports->status.entries.isEmpty();
}

bool NewsQueue::add(News news)
{
    const std::lock_guard lock(m_mutex);
    if (m_intake != Intake::Open)
        return false;
    if (isUnreadReports(news) && std::exchange(m_reportsWait, true))
        return false;
    if (std::holds_alternative<News::Reports>(news.what) && !isUnreadReports(news))
        m_reportsWait = false; // so that the last Reports are never old ones

    if (m_news.size() - m_summarySize >= MostNewsWaiting) {
        m_news.push_back({News::Gap{}, news.time, news.steadyTime});
        m_intake = Intake::InGap;
    } else {
        append(std::move(news));
    }
    return std::exchange(m_readerSleeps, false);
}

void NewsQueue::append(News &&news)
{
    if (std::holds_alternative<Outcome>(news.what))
        m_intake = Intake::Ended;
    const bool isCrowded = m_news.size() - m_summarySize >= MostNewsUnmerged;
    const auto place = m_news.insert(m_news.end(), std::move(news));
    if (const std::optional<Topic> topic = isCrowded ? topicOf(*place) : std::nullopt) {
        const auto [earlier, isFirst] = m_mergeable.try_emplace(*topic, place);
        if (!isFirst) {
            place->count += earlier->second->count;
            m_news.erase(std::exchange(earlier->second, place));
        }
    }
}

std::optional<NewsQueue::Topic> NewsQueue::topicOf(const News &news)
{
    if (const auto *info = std::get_if<ServiceInfo>(&news.what))
        return Topic(news.what.index(), info->name, info->serial);
    if (const auto *check = std::get_if<HealthEntry>(&news.what))
        return Topic(news.what.index(), check->name, 0);
    const auto *event = std::get_if<ServiceEvent>(&news.what);
    if (event && event->kind == ServiceEvent::Kind::Retrying)
        return Topic(news.what.index(), event->service, 0);
    return std::nullopt;
}

void NewsQueue::open()
{
    const std::lock_guard lock(m_mutex);
    m_intake = Intake::Open;
}

void NewsQueue::addSummary(std::list<News> summary)
{
    const std::lock_guard lock(m_mutex);
    if (std::holds_alternative<Outcome>(summary.back().what)) {
        // Nothing follows the Outcome, not even news of children that are still ending.
        m_intake = Intake::Ended;
        m_news.splice(m_news.end(), summary, std::prev(summary.end()));
    }
    m_summarySize = summary.size();
    m_news.splice(m_news.begin(), summary);
}

std::list<News> NewsQueue::take()
{
    const std::lock_guard lock(m_mutex);
    m_mergeable.clear();
    m_summarySize = 0;
    m_reportsWait = false;
    return std::exchange(m_news, {});
}

bool NewsQueue::wait(Instant deadline)
{
    std::unique_lock lock(m_mutex);
    const bool isOver = Platform::waitUntil(m_changed, lock, deadline, [this] {
        m_readerSleeps = m_news.empty() && !m_woken;
        return !m_readerSleeps;
    });
    m_readerSleeps = m_woken = false;
    return isOver;
}

void NewsQueue::wake()
{
    const std::lock_guard lock(m_mutex);
    m_woken = true;
    m_changed.notify_all();
}

} // namespace Steward::Private
