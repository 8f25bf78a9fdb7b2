#pragma once

#include "machine/time.h"

#include <QStringList>

#include <atomic>

namespace Steward::Private {

// Stands for users' code that is still at work after its controller has Stopped. While there is
// any, static destructors could pull things out from under it. Safe on any thread.
class OutstandingWork
{
public:
    // Until `expectedBy` the work counts as slow, and afterwards as stuck.
    explicit OutstandingWork(const QString &name, Instant expectedBy = {});
    ~OutstandingWork();
    Q_DISABLE_COPY_MOVE(OutstandingWork)

    void expectBy(Instant instant) { m_expectedBy = instant; }

    // The names of all in this process, in order of age.
    static QStringList names();
    // Whether any of them is not yet known to be stuck.
    static bool isAnyExpected(Instant now);

private:
    const QString m_name;
    std::atomic<Instant> m_expectedBy;
    quint64 m_number = 0;
};

} // namespace Steward::Private
