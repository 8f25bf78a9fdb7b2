#include "logbook/stacklookup.h"

#include "platform/thread.h"

namespace Steward::Private {

void StackLookup::add(std::shared_ptr<Draft> draft)
{
    m_errors.append(std::exchange(draft->thrown, {}));
    m_waiting.push_back(std::move(draft));
}

StackLookup::Drafts StackLookup::collect(SteadyTime deadline)
{
    Drafts gained;
    while (isBusy()) {
        if (m_underWay.empty())
            begin();
        if (m_stacks.wait_until(deadline) != std::future_status::ready)
            break;
        QList<QStringList> stacks = m_stacks.get();
        for (std::shared_ptr<Draft> &draft : std::exchange(m_underWay, {})) {
            if (draft->setStack(stacks.takeFirst()))
                gained.push_back(std::move(draft));
        }
    }
    return gained;
}

void StackLookup::begin()
{
    m_underWay.swap(m_waiting);
    const QList<Error> errors = std::exchange(m_errors, {});
    const auto task = std::make_shared<std::packaged_task<QList<QStringList>()>>([errors] {
        QList<QStringList> stacks;
        for (const Error &error : errors)
            stacks.append(error.stack());
        return stacks;
    });
    m_stacks = task->get_future();
    if (!Platform::Thread::start([task] { (*task)(); }))
        (*task)();
}

} // namespace Steward::Private
