#pragma once

#include "isolated/child/callreceiver.h"
#include "isolated/child/publisher.h"
#include "services/worker/propertyfeed.h"

#include <Steward/controller.h>

namespace Steward::Isolation {

// Runs one Worker in a child process, under a Controller that does only what the host says.
//
// The Worker has a thread of its own, so the main thread can pass on a cancellation while that one
// is busy. Either of the two reads the host's orders, so that they go ahead of any later call.
class WorkerServer : public QObject // clazy:exclude=missing-qobject-macro
{
public:
    // What a child's main() does. Gives the exit code.
    static int serve(Uplink &uplink);

private:
    WorkerServer(Uplink &uplink, RingReader &control, QString name);

    void run();
    void followOwnService(const ServiceInfo &info);
    void readOrders();
    void obey(const Message &order);
    void start(const Message &order);
    void enter(const Context &context);
    void probe(Private::ProbeKind kind);
    void watchProperties(bool isWanted);
    void tellStack();
    void end();

    Uplink &m_uplink;
    const QString m_name;
    const Detail::Reach m_reach = Detail::makeReach();
    CallReceiver m_calls{m_uplink, m_reach};
    std::atomic<const QMetaObject *> m_workersClass = nullptr;
    bool m_isOver = false; // the main thread
    Health m_ownHealth = Health::Ok; // the same
    std::unique_ptr<PropertyFeed> m_properties; // the same

    std::mutex m_ordersMutex; // guards the members down to m_publisher
    RingReader &m_control;
    bool m_awaitsRun = false; // later orders need its Context
    Publisher m_publisher{m_uplink, m_reach};

    Controller m_controller{{.stopOnQuit = false}};
};

} // namespace Steward::Isolation
