#pragma once

#include "runtime/events/log.h"
#include "runtime/threads/realtime.h"

namespace Steward::Private {

// Logs the work of one Handle or service that never ran. Safe on any thread, with no lock held.
class RefusalLog
{
public:
    void note(const Error &why)
    {
        std::unique_lock lock(m_mutex);
        const std::optional<QString> remark = m_share.admit(realNow());
        lock.unlock();
        if (remark) {
            qCWarning(lcService).nospace()
                << "A call never ran: " << Detail::shortened(why.message())
                << qUtf8Printable(*remark);
        }
    }

private:
    std::mutex m_mutex;
    LogShare m_share; // m_mutex
};

} // namespace Steward::Private
