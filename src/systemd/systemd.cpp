#include "systemd/announcer.h"
#include "systemd/journal.h"
#include "systemd/logging.h"
#include "systemd/progresswatch.h"
#include "systemd/quitwatch.h"
#include "systemd/statusreporter.h"

#include <Steward/systemd.h>

#include <QCoreApplication>
#include <QThread>
#include <QTimer>

#include <systemd/sd-daemon.h>

#include <system_error>
#include <thread>

namespace Steward {

using namespace Private;

namespace {

constexpr Duration LongestWait = std::chrono::days(1);

// Half of what systemd asks for, if it asks.
std::optional<Duration> pingInterval()
{
    constexpr std::uint64_t Longest = std::chrono::microseconds(LongestWait).count();
    std::uint64_t microseconds = 0;
    if (sd_watchdog_enabled(0, &microseconds) <= 0)
        return std::nullopt;
    return std::max(Duration(1), Duration(std::min(microseconds / 2, Longest) / 1'000));
}

// Follows a controller. READY=1 and the pings come from the controller's thread, so that a frozen
// one falls silent. The status and the shutdown are announced without that thread.
class Notifier final : public QObject
{
    Q_OBJECT

public:
    explicit Notifier(Controller &controller);

private:
    void report();
    void followProgress();
    void followQuit();
    void startThread();
    void pingIfOwed();

    Controller &m_controller;
    const std::optional<Duration> m_pingInterval = pingInterval();
    const std::shared_ptr<Announcer> m_announcer =
        std::make_shared<Announcer>(m_pingInterval.has_value());
    StatusReporter m_status{m_controller, m_announcer};
    bool m_owesPing = false;
    bool m_lackedThread = false;
    bool m_followsQuit = false;
    std::jthread m_thread;
};

Notifier::Notifier(Controller &controller) : QObject(&controller), m_controller(controller)
{
    // This runs on a helper thread, which exec(), exit() and the controller's destructor wait for.
    controller.done().then(
        [announcer = m_announcer](const Outcome &outcome) { announcer->endShutdown(outcome); });
    connect(&controller, &Controller::healthChanged, this, &Notifier::report);
    connect(&controller, &Controller::stateChanged, this, &Notifier::report);
    if (m_pingInterval) {
        auto *timer = new QTimer(this);
        timer->setTimerType(Qt::PreciseTimer);
        timer->callOnTimeout(this, [this] {
            startThread();
            m_owesPing = true;
            pingIfOwed();
        });
        timer->start(*m_pingInterval);
    }
    followProgress();
    report();
}

void Notifier::followProgress()
{
    auto *progress = new ProgressWatch(m_controller, this);
    connect(progress, &ProgressWatch::reported, this, [this] {
        // The shutdown may have begun without the announcer having heard yet.
        if (m_controller.state() < Controller::State::Stopping)
            m_announcer->extendStart();
    });
    connect(progress, &ProgressWatch::changed, this, [this, progress] {
        if (m_announcer->isStarting())
            m_status.report(m_controller.services());
        else
            progress->deleteLater();
    });
}

// A quit does not stop a controller that has not been started.
void Notifier::followQuit()
{
    if (m_controller.stopsOnQuit() && m_controller.state() != Controller::State::NeverStarted
        && !std::exchange(m_followsQuit, true)) {
        announceShutdownAtQuit(m_announcer);
    }
}

// One that the system refuses is asked for again at each report and ping.
void Notifier::startThread()
{
    if (m_thread.joinable())
        return;
    try {
        m_thread = std::jthread(std::bind_front(&StatusReporter::follow, &m_status));
    } catch (const std::system_error &) {
        if (!std::exchange(m_lackedThread, true))
            qCWarning(lcSystemd)
                << "No thread could be had; STATUS= and STOPPING=1 need the event loop until "
                   "one can";
    }
}

void Notifier::report()
{
    startThread();
    followQuit();
    if (const std::optional<Outcome> outcome = m_controller.outcome()) {
        m_announcer->endShutdown(*outcome);
    } else if (m_controller.state() >= Controller::State::Stopping) {
        m_announcer->beginShutdown();
    } else {
        const bool isReady = m_controller.isReady();
        m_status.report();
        if (isReady)
            m_announcer->becomeReady();
        pingIfOwed();
    }
}

// A ping that liveness held back goes out as soon as it holds again; the next turn may be too late.
void Notifier::pingIfOwed()
{
    if (!m_owesPing || !m_controller.isLive())
        return;
    m_owesPing = false;
    QMetaObject::invokeMethod(qApp, [announcer = m_announcer] { announcer->ping(); });
}

} // namespace

void notifySystemd(Controller &controller)
{
    if (controller.thread() != QThread::currentThread()) {
        qCWarning(lcSystemd) << "Refused: call notifySystemd() on the controller's thread";
        return;
    }
    logWithPriorities();
    if (!qEnvironmentVariableIsEmpty("NOTIFY_SOCKET") && !controller.findChild<Notifier *>())
        new Notifier(controller);
}

} // namespace Steward

#include "systemd.moc"
