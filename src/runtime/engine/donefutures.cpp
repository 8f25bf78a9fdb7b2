#include "runtime/engine/donefutures.h"

#include "runtime/threads/futures.h"

namespace Steward::Private {

namespace {
// Newer Qt warns when a user's continuation replaces the mark, so few futures get one.
constexpr std::size_t FuturesForEachReusable = 512;
constexpr std::size_t MostReusables = 8;
} // namespace

// A second reference to a promise's state, which can ask who else has one.
class DoneFutures::Reusable final : public QFutureInterface<Outcome>
{
public:
    explicit Reusable(const QFuture<Outcome> &future)
        : QFutureInterface(QFutureInterfaceBase::get(future))
    {
        const auto mark = std::make_shared<const bool>();
        m_mark = mark;
        const auto keepMark = [mark](const QFutureInterfaceBase &) {};
#if QT_VERSION >= QT_VERSION_CHECK(6, 10, 0)
        setContinuation(keepMark, nullptr, ContinuationType::Unknown);
#else
        setContinuation(keepMark);
#endif
    }

    bool isUnused() const
    {
        // Two references are Steward's own: this one and the promise's.
        derefT();
        const bool isHeld = derefT();
        refT();
        refT();
        return !isHeld && !m_mark.expired() && !isCanceled();
    }

private:
    std::weak_ptr<const bool> m_mark; // expires when a user adds a continuation
};

QFuture<Outcome> DoneFutures::add()
{
    for (const std::shared_ptr<Reusable> &reusable : m_reusables) {
        if (reusable->isUnused())
            return reusable->future();
    }
    QFuture<Outcome> future = m_promises.emplace_back(startedPromise<Outcome>())->future();
    if (m_promises.size() % FuturesForEachReusable == 0) {
        m_reusables.push_back(std::make_shared<Reusable>(future));
        if (m_reusables.size() > MostReusables)
            m_reusables.pop_front();
    }
    return future;
}

void DoneFutures::finish(const Outcome &outcome, AfterUnlock &afterUnlock)
{
    m_reusables.clear();
    for (auto &promise : std::exchange(m_promises, {})) {
        m_finishing.emplace_back(promise->future());
        afterUnlock.fulfil(std::move(promise), outcome);
    }
}

void DoneFutures::release(Disposal::Objects &released)
{
    m_reusables.clear();
    std::ranges::move(std::exchange(m_promises, {}), std::back_inserter(released));
}

} // namespace Steward::Private
