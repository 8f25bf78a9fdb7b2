#include "api/servicegroup_p.h"
#include "runtime/threads/realtime.h"

#include <Steward/newsfeed.h>

namespace Steward {

using namespace Private;

class NewsFeedPrivate
{
public:
    const std::shared_ptr<Engine> engine;
    const std::shared_ptr<NewsQueue> queue = std::make_shared<NewsQueue>();
};

NewsFeed::NewsFeed(const ServiceGroup &group)
    : d(new NewsFeedPrivate{ServiceGroupPrivate::of(group).engine})
{
    d->engine->subscribe(d->queue);
}

NewsFeed::~NewsFeed()
{
    d->engine->news().subscribers()->remove(d->queue);
}

QList<News> NewsFeed::take()
{
    std::list<News> taken = d->queue->take();
    while (!taken.empty() && std::holds_alternative<News::Gap>(taken.back().what)) {
        d->engine->subscribe(d->queue);
        taken.splice(taken.end(), d->queue->take());
    }
    // Reports are read only now: while a copy is held, each change would have to copy them.
    for (News &news : taken) {
        if (NewsQueue::isUnreadReports(news)) {
            news.what = d->engine->read([](const Machine &machine) {
                return News::Reports{machine.report(ProbeKind::Status),
                                     machine.report(ProbeKind::Liveness),
                                     machine.report(ProbeKind::Readiness)};
            });
        }
    }
    return {std::make_move_iterator(taken.begin()), std::make_move_iterator(taken.end())};
}

bool NewsFeed::wait(QDeadlineTimer deadline)
{
    return d->queue->wait(toInstant(deadline));
}

void NewsFeed::wake()
{
    d->queue->wake();
}

} // namespace Steward
