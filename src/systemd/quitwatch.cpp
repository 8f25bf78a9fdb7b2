#include "systemd/quitwatch.h"

#include <QCoreApplication>

#include <vector>

namespace Steward::Private {

namespace {

struct QuitWatch
{
    QObject receiver; // its destruction disconnects, should this library be unloaded
    std::mutex mutex;
    std::vector<std::weak_ptr<Announcer>> announcers; // mutex
};

QuitWatch &quitWatch()
{
    static QuitWatch instance;
    return instance;
}

void announceQuit()
{
    std::unique_lock lock(quitWatch().mutex);
    const auto announcers = std::exchange(quitWatch().announcers, {});
    lock.unlock();
    for (const std::weak_ptr<Announcer> &weak : announcers) {
        if (const std::shared_ptr<Announcer> announcer = weak.lock())
            announcer->beginShutdown();
    }
}

// Slots run in the order of connecting, and this runs in the application's constructor.
void watchForQuit()
{
    QObject::connect(qApp, &QCoreApplication::aboutToQuit, &quitWatch().receiver, announceQuit,
                     Qt::DirectConnection);
}
Q_COREAPP_STARTUP_FUNCTION(watchForQuit)

} // namespace

void announceShutdownAtQuit(const std::shared_ptr<Announcer> &announcer)
{
    const std::lock_guard lock(quitWatch().mutex);
    std::erase_if(quitWatch().announcers, [](const auto &weak) { return weak.expired(); });
    quitWatch().announcers.push_back(announcer);
}

} // namespace Steward::Private
