#include "runtime/engine/hangtracer.h"

namespace Steward::Private {

namespace {
// One hung thread may be shared by thousands of services.
constexpr int MostTracesAtOnce = 16;
constexpr Duration TimeForEachTrace = std::chrono::seconds(10);
} // namespace

void HangTracer::trace(Transaction &transaction, News::Hang hang, ThreadWatch::Subject subject,
                       std::function<Trace()> inForce)
{
    if (!subject
        || !m_allowance.take(transaction->now().real, MostTracesAtOnce, TimeForEachTrace)) {
        return;
    }
    const auto job = [this, keep = m_host.shared_from_this(), hang = std::move(hang),
                      subject = std::move(subject), inForce = std::move(inForce)] {
        const Trace takeStack = inForce();
        News::Hang traced = hang;
        if (!takeStack || (traced.stack = subject.stack(takeStack)).isEmpty())
            return;
        Transaction afterwards(m_host);
        m_host.log().note(traced);
        m_news.publish(afterwards, traced, NewsDesk::Reach::All);
    };
    transaction.afterUnlock().help(job, HelperPool::Kind::Chore);
}

} // namespace Steward::Private
