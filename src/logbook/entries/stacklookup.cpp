#include "logbook/entries/stacklookup.h"

namespace Steward::Private {

void StackLookup::add(const std::shared_ptr<Draft> &draft)
{
    constexpr std::size_t MostWaiting = 512;
    const Error thrown = std::exchange(draft->thrown, {});
    if (m_waiting.size() == MostWaiting)
        return;
    m_errors.append(thrown);
    m_waiting.push_back(draft);
}

StackLookup::Drafts StackLookup::collect(SteadyTime deadline)
{
    Drafts gained;
    beginIfIdle();
    if (std::optional<QList<QStringList>> stacks = m_errand.take(deadline)) {
        for (std::shared_ptr<Draft> &draft : std::exchange(m_underWay, {})) {
            if (draft->setStack(stacks->takeFirst()))
                gained.push_back(std::move(draft));
        }
        beginIfIdle();
    }
    return gained;
}

void StackLookup::beginIfIdle()
{
    if (m_errand.isBusy() || m_waiting.empty())
        return;
    m_underWay.swap(m_waiting);
    m_errand.begin([errors = std::exchange(m_errors, {})] {
        QList<QStringList> stacks;
        for (const Error &error : errors)
            stacks.append(error.stack());
        return stacks;
    });
}

} // namespace Steward::Private
