#pragma once

#include "isolated/child/uplink.h"

#include <Steward/detail/call.h>

#include <QHash>

namespace Steward::Isolation {

// Puts the host's calls, posts and settings in the child's own queue of work, and sends back what
// becomes of them. It is for the Worker's thread, and outlives the run.
class CallReceiver
{
public:
    CallReceiver(Uplink &uplink, Detail::Reach reach);

    // Before the run, on any thread: a value for the Worker to get before its start.
    void addFirstSetting(const Message &message);
    // `beforeWork` is called once the calls are in hand, and before any of them begins.
    void listen(const Context &context, std::function<void()> beforeWork);

private:
    class Call;

    void receive(Message message);
    const char *nameOf(quint32 function);

    Uplink &m_uplink;
    const Detail::Reach m_reach;
    RingReader m_work;
    QHash<quint32, QByteArray> m_names; // by function
    QHash<quint32, qint64> m_settings; // by function: the latest that the Worker has had
    QHash<Detail::WorkTicket, QFuture<void>> m_suspended; // to cancel them with
};

} // namespace Steward::Isolation
