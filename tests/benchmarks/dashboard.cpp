// Shows a HealthDashboard under the load that its argument names, and prints the longest time, in
// microseconds, for which the GUI thread served no timer. It is a program of its own so that the
// other benchmarks run without Qt Quick.

#include "measure.h"

#include <QElapsedTimer>
#include <QGuiApplication>
#include <QLoggingCategory>
#include <QQmlComponent>
#include <QQmlEngine>
#include <QQuickWindow>
#include <QTimer>

#include <cstdio>
#include <thread>

using namespace Steward;
using namespace std::chrono_literals;

namespace {

constexpr auto WindowSource = R"(
    import QtQuick
    import Steward

    Window {
        property alias group: dashboard.controller

        width: 1024; height: 768; visible: true
        HealthDashboard { id: dashboard; anchors.fill: parent }
    })";

constexpr auto LengthOfLoad = 1500ms;

class Screen
{
public:
    // Returns once the first frame is drawn, so that loading the QML is not counted.
    explicit Screen(ServiceGroup *group)
    {
        QQmlComponent component(&m_engine);
        component.setData(WindowSource, QUrl());
        m_window.reset(qobject_cast<QQuickWindow *>(
            component.createWithInitialProperties({{"group", QVariant::fromValue(group)}})));
        if (!m_window)
            qFatal("%s", qPrintable(component.errorString()));

        QObject::connect(m_window.get(), &QQuickWindow::frameSwapped, m_window.get(),
                         [this] { ++m_frames; });
        awaitFrame();
    }

    void openFirstRow()
    {
        auto *rows = m_window->findChild<QObject *>("list")->property("model").value<QObject *>();
        if (!QMetaObject::invokeMethod(rows, "setExpanded", Q_ARG(int, 0), Q_ARG(bool, true)))
            qFatal("The row did not open");
        awaitFrame();
    }

    // Runs the event loop until isOver(), and then for one more frame or so.
    qint64 longestStall(const std::function<bool()> &isOver)
    {
        const int framesBefore = m_frames;
        qint64 longest = 0;
        QEventLoop loop;
        QElapsedTimer sinceTick;
        QDeadlineTimer end(QDeadlineTimer::Forever);
        QTimer ticker;
        ticker.setTimerType(Qt::PreciseTimer);
        ticker.callOnTimeout(&loop, [&] {
            longest = std::max(longest, sinceTick.nsecsElapsed() / 1'000);
            sinceTick.start();
            if (end.hasExpired())
                loop.quit();
            else if (end.isForever() && isOver())
                end.setRemainingTime(100ms);
        });
        sinceTick.start();
        ticker.start(1ms);
        loop.exec();
        if (m_frames == framesBefore)
            qFatal("The dashboard drew nothing");
        return longest;
    }

private:
    void awaitFrame()
    {
        for (const int before = m_frames; m_frames == before;)
            QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
    }

    QQmlEngine m_engine;
    std::unique_ptr<QQuickWindow> m_window;
    int m_frames = 0;
};

qint64 underFailures(int services, const std::function<Error()> &failure)
{
    Controller controller;
    for (int i = 0; i < services; ++i) {
        require(controller.addService(
            {.name = QString("service %1").arg(i),
             .start = [failure](const Context &) { return failure(); },
             .restartPolicy = {.maxRestarts = RestartPolicy::Unlimited, .initialBackoff = 0ms}}));
    }
    Screen screen(&controller);
    screen.openFirstRow();
    require(controller.start());
    const QDeadlineTimer end(LengthOfLoad);
    return screen.longestStall([&] { return end.hasExpired(); });
}

qint64 underCrashLoops()
{
    return underFailures(20, [] { return Error("cannot open the port"); });
}

// The text is new each time, as a server's answer would be.
qint64 underHugeErrors()
{
    return underFailures(1, [] {
        return Error("the server refused", Error(QString("some text ").repeated(1'000'000)));
    });
}

qint64 underAttaches()
{
    constexpr int Children = 10'000;
    SharedThreads threads;
    Supervisor supervisor;
    Screen screen(&supervisor);
    int running = 0;
    QObject::connect(
        &supervisor, &Supervisor::serviceChanged, &supervisor,
        [&](const ServiceInfo &info) { running += int(info.state == ServiceState::Running); });
    require(supervisor.start());

    const std::jthread attacher([&] {
        for (int i = 0; i < Children; ++i) {
            require(supervisor.attach({.name = QString("child %1").arg(i),
                                       .start = [](const Context &) { return Error(); },
                                       .thread = threads.forChild(i)}));
        }
    });
    return screen.longestStall([&] { return running == Children; });
}

} // namespace

int main(int argc, char *argv[])
{
    qputenv("QT_QPA_PLATFORM", "offscreen");
    QQuickWindow::setGraphicsApi(QSGRendererInterface::Software);
    const QGuiApplication application(argc, argv);
    QLoggingCategory::setFilterRules("steward.*=false");

    const QHash<QString, qint64 (*)()> loads{
        {"crashes", underCrashLoops}, {"attaches", underAttaches}, {"error", underHugeErrors}};
    const auto load = loads.value(QCoreApplication::arguments().value(1));
    if (!load) {
        qCritical("Name a load: %s", qPrintable(loads.keys().join(' ')));
        return 2;
    }
    std::printf("%lld\n", load());
    return 0;
}
