#include "api/delivering.h"

#include "runtime/events/deliveryqueue.h"
#include "runtime/work/callroute.h"

using namespace Qt::StringLiterals;

namespace Steward::Private {

namespace {

// For a thread that was itself held up until after the deadline.
constexpr Duration LeastTimeToDeliver{100};

void dropUndelivered(Engine &engine, DeliveryQueue &deliveries)
{
    QMap<QString, qsizetype> counts;
    const Detail::Channel *latest = nullptr; // the same one usually comes many times in a row
    qsizetype *count = nullptr;
    deliveries.takeIf([&](const Detail::Channel &channel) {
        if (std::exchange(latest, &channel) != &channel) {
            const auto route = std::static_pointer_cast<Detail::CallRoute>(channel.sender());
            const auto queue = route && channel.receiverHere() ? route->latestQueue() : nullptr;
            const std::shared_ptr<WorkHost> host = queue ? queue->host() : nullptr;
            count = host && host->isPartOf(engine) ? &counts[queue->name()] : nullptr;
        }
        return count && ++*count > 0;
    });

    for (auto entry = counts.cbegin(); entry != counts.cend(); ++entry) {
        const Error lost(
            Error::Kind::Timeout,
            u"%1 of its signals and results were never delivered"_s.arg(entry.value()));
        const Transaction transaction(engine);
        transaction->addUnfinished({entry.key(), false, lost});
        engine.log().note(Tell::Trouble{0, entry.key(), lost}, nullptr, transaction->now().real);
    }
    if (!counts.isEmpty())
        engine.log().flush(realNow() + HelperPatience);
}

} // namespace

bool deliverBacklog(Engine &engine, Instant upTo, Instant sliceEnd)
{
    const std::shared_ptr<DeliveryQueue> deliveries = DeliveryQueue::ofThisThread();
    if (!deliveries || !deliveries->hasAnyUpTo(upTo))
        return true;

    const Instant deadline = engine.read([](const Machine &machine) {
        return machine.state() == GroupState::Stopped ? machine.abandonAt() : Never;
    });
    if (sliceEnd < deadline || deadline == Never)
        return deliveries->deliverUpTo(upTo, sliceEnd);
    if (!deliveries->deliverUpTo(upTo, std::max(deadline, realNow() + LeastTimeToDeliver)))
        dropUndelivered(engine, *deliveries);
    return true;
}

} // namespace Steward::Private
