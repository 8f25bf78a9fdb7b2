#include "systemd/statusline.h"

#include <Steward/systemd.h>

#include <QCoreApplication>
#include <QLoggingCategory>
#include <QThread>
#include <QTimer>

#include <systemd/sd-daemon.h>

#include <condition_variable>
#include <system_error>
#include <thread>

namespace Steward {

namespace {

Q_LOGGING_CATEGORY(lcSystemd, "steward.systemd", QtInfoMsg)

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

void send(const QByteArray &message)
{
    static std::atomic<bool> warned = false;
    const int result = sd_notify(0, message.constData());
    if (result < 0 && !warned.exchange(true))
        qCWarning(lcSystemd) << "Cannot notify systemd:" << qt_error_string(-result);
}

// Until shutdown it speaks from the controller's thread, so that a frozen one falls silent. From
// then on it speaks from its own, as the controller's may be waiting in the destructor.
class Notifier final : public QObject
{
    Q_OBJECT

public:
    explicit Notifier(Controller &controller);

private:
    void report();
    void startThread();
    void pingIfOwed();
    void seeShutdownThrough(const std::stop_token &destroyed);
    void announceStopping();

    Controller &m_controller;
    const std::optional<Duration> m_pingInterval = pingInterval();
    const std::stop_token m_shutdown = m_controller.drainToken();
    const QFuture<Outcome> m_done = m_controller.done();
    QString m_status;
    bool m_saidReady = false;
    bool m_owesPing = false;
    bool m_lackedThread = false;

    std::mutex m_mutex; // keeps messages in order
    bool m_saidStopping = false; // m_mutex
    std::jthread m_thread;
};

Notifier::Notifier(Controller &controller) : QObject(&controller), m_controller(controller)
{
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
    report();
}

// One that the system refuses is asked for again at each report and ping.
void Notifier::startThread()
{
    if (m_thread.joinable())
        return;
    try {
        m_thread = std::jthread(std::bind_front(&Notifier::seeShutdownThrough, this));
    } catch (const std::system_error &) {
        if (!std::exchange(m_lackedThread, true))
            qCWarning(lcSystemd)
                << "No thread could be had; pings need the event loop until one can";
    }
}

void Notifier::report()
{
    startThread();
    if (m_controller.state() >= Controller::State::Stopping) {
        announceStopping();
        return;
    }
    const bool isReady = m_controller.isReady();
    const QString status = Private::statusLine(m_controller);
    {
        const std::lock_guard lock(m_mutex);
        if (m_saidStopping)
            return;
        if (std::exchange(m_status, status) != status)
            send("STATUS=" + status.toUtf8());
        if (isReady && !std::exchange(m_saidReady, true))
            send(QByteArrayLiteral("READY=1"));
    }
    pingIfOwed();
}

// A ping that liveness held back goes out as soon as it holds again; the next turn may be too late.
void Notifier::pingIfOwed()
{
    const Controller::State state = m_controller.state();
    const bool standsIn = state == Controller::State::Stopping && !m_thread.joinable();
    const bool isWell = state < Controller::State::Stopping && m_controller.isLive();
    if (!m_owesPing || !(isWell || standsIn))
        return;
    m_owesPing = false;
    QMetaObject::invokeMethod(qApp, [] { send(QByteArrayLiteral("WATCHDOG=1")); });
}

void Notifier::seeShutdownThrough(const std::stop_token &destroyed)
{
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any wait;
    const auto never = [] { return false; };

    std::stop_source either;
    const auto wake = [&either] { either.request_stop(); };
    const std::stop_callback onShutdown(m_shutdown, wake);
    const std::stop_callback onDestruction(destroyed, wake);
    // The token is raised before its callbacks run, and one of the user's may hold ours back.
    const auto isShuttingDown = [this] { return m_shutdown.stop_requested(); };
    while (!either.stop_requested() && !isShuttingDown())
        wait.wait_for(lock, either.get_token(), m_pingInterval.value_or(LongestWait) / 2,
                      isShuttingDown);
    if (!isShuttingDown())
        return;

    announceStopping();
    while (m_pingInterval && !m_done.isFinished() && !destroyed.stop_requested()) {
        send(QByteArrayLiteral("WATCHDOG=1"));
        wait.wait_for(lock, destroyed, *m_pingInterval, never);
    }
}

void Notifier::announceStopping()
{
    const std::lock_guard lock(m_mutex);
    if (std::exchange(m_saidStopping, true))
        return;
    send(QByteArrayLiteral("STOPPING=1"));
    send(QByteArrayLiteral("STATUS=Stopping"));
}

} // namespace

void notifySystemd(Controller &controller)
{
    if (controller.thread() != QThread::currentThread())
        qCWarning(lcSystemd) << "Refused: call notifySystemd() on the controller's thread";
    else if (!qEnvironmentVariableIsEmpty("NOTIFY_SOCKET") && !controller.findChild<Notifier *>())
        new Notifier(controller);
}

} // namespace Steward

#include "systemd.moc"
