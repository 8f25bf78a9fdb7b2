#include "runtime/work/workentry.h"

namespace Steward::Private {

Instant WorkEntry::deadline(Instant earlierFinish) const
{
    if (work->terms.timeout && work->terms.kind != Detail::Work::Kind::FromHost)
        return after(since, *work->terms.timeout);
    return work->isCall() ? after(std::max(since, earlierFinish), DefaultCallTimeout) : Never;
}

Callback WorkEntry::callback() const
{
    using Kind = Detail::Work::Kind;
    const Detail::Work::Terms &terms = work->terms;
    const QStringView what = terms.kind <= Kind::FromHost ? QStringView(u"a call to")
                             : work->needsWorker()        ? QStringView(u"a post to")
                             : terms.kind == Kind::Spawn  ? QStringView(u"a task of")
                                                          : QStringView(u"a posted function of");
    return {what, terms.place, terms.timeout ? after(since, *terms.timeout) : Instant()};
}

} // namespace Steward::Private
