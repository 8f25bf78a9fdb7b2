#include "runtime/engine/calltable.h"

namespace Steward::Private {

void CallTable::add(Call call, Instant timeout)
{
    auto &waiting = m_backlogs[call.service].waiting;
    waiting.emplace_hint(waiting.end(), ++m_count, timeout);
    m_calls.emplace_hint(m_calls.end(), Key(timeout, m_count), std::move(call));
}

qsizetype CallTable::waitingFor(ServiceId service) const
{
    const auto backlog = m_backlogs.find(service);
    return backlog == m_backlogs.end() ? 0 : qsizetype(backlog->second.waiting.size());
}

void CallTable::beginRun(ServiceId service)
{
    m_backlogs[service].postedJobs = 0;
}

qsizetype CallTable::offerToRun(ServiceId service)
{
    Backlog &backlog = m_backlogs[service];
    backlog.offeredUpTo = m_count;
    const qsizetype lacking =
        std::max<qsizetype>(0, qsizetype(backlog.waiting.size()) - backlog.postedJobs);
    backlog.postedJobs += lacking;
    return lacking;
}

std::optional<std::pair<CallTable::Key, CallTable::Call>>
CallTable::takeNext(ServiceId service, const std::function<bool(Instant)> &hasTime)
{
    Backlog &backlog = m_backlogs.at(service);
    Q_ASSERT(backlog.postedJobs > 0);
    --backlog.postedJobs;
    const auto first = backlog.waiting.begin();
    if (first == backlog.waiting.end() || first->first > backlog.offeredUpTo)
        return std::nullopt;

    const Key key(first->second, first->first);
    Call &call = m_calls.at(key);
    if (!hasTime(call.since)) {
        backlog.offeredUpTo = 0; // or a later call could overtake it, once it has expired
        return std::nullopt;
    }
    backlog.waiting.erase(first);
    call.began = true;
    return std::pair(key, call);
}

std::shared_ptr<Detail::Request> CallTable::finish(const Key &key)
{
    auto entry = m_calls.extract(key);
    return entry ? std::move(entry.mapped().request) : nullptr;
}

std::vector<CallTable::Call> CallTable::dropWaiting(ServiceId service,
                                                    const std::function<bool(const Call &)> &which)
{
    std::vector<Call> dropped;
    auto &waiting = m_backlogs[service].waiting;
    for (auto entry = waiting.begin(); entry != waiting.end();) {
        const Key key(entry->second, entry->first);
        if (!which(m_calls.at(key))) {
            ++entry;
            continue;
        }
        dropped.push_back(std::move(m_calls.extract(key).mapped()));
        entry = waiting.erase(entry);
    }
    return dropped;
}

std::shared_ptr<const void> CallTable::answerUnderWay()
{
    std::shared_ptr<const void> marker = m_answersUnderWay.lock();
    if (!marker)
        m_answersUnderWay = marker = std::make_shared<const bool>();
    return marker;
}

std::vector<CallTable::Call> CallTable::expire(Instant upTo)
{
    std::vector<Call> expired;
    while (!m_calls.empty() && m_calls.begin()->first.first <= upTo) {
        auto entry = m_calls.extract(m_calls.begin());
        if (!entry.mapped().began)
            m_backlogs.at(entry.mapped().service).waiting.erase(entry.key().second);
        expired.push_back(std::move(entry.mapped()));
    }
    return expired;
}

} // namespace Steward::Private
