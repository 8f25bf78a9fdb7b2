#pragma once

#include "runtime/launch/launchburst.h"
#include "runtime/launch/servicetable.h"
#include "runtime/launch/threadtable.h"
#include "runtime/run/runhost.h"
#include "runtime/timers/ticker.h"

namespace Steward::Private {

// Gets an engine's runs onto threads, and sees to it when those threads end.
class Launcher
{
public:
    Launcher(RunHost &host, ServiceTable &services, const Ticker &ticker);

    // Under the engine's lock.
    // Begins a run on its service's thread. If that has yet to be started, the run waits for it.
    void launch(Transaction &transaction, RunId run);
    void endThread(Transaction &transaction, ServiceId id);
    bool hasThread(ServiceId id) const { return m_threads.ownedBy(id) != nullptr; }
    Instant nextDeadline() const { return m_burst.flushAt(); }
    void tick(Transaction &transaction) { m_burst.flush(transaction.afterUnlock()); }
    void deleteEndedThreads(Transaction &transaction);
    void release(Disposal::Objects &released) { m_threads.release(released); }

    // With no lock held.
    std::shared_ptr<BorrowedThread> borrow(QThread *thread);
    // Does what the calling thread's event loop would do for the services that borrow it.
    void serveCurrentThread();

private:
    std::shared_ptr<Launcher> shared() { return {m_host.shared_from_this(), this}; }
    void launchOrRefuse(Transaction &transaction, ServiceId id, const Error &refusal);
    void awaitThread(Transaction &transaction, ServiceId id);
    void replaceThread(Transaction &transaction, ServiceId id);
    void requestThreads(Transaction &transaction);
    void startThreads();
    void threadEnded(ServiceId id);
    void borrowedThreadEnding(BorrowedThread &thread);

    RunHost &m_host;
    ServiceTable &m_services;
    const Ticker &m_ticker;
    ThreadTable m_threads;
    LaunchBurst m_burst;
};

} // namespace Steward::Private
