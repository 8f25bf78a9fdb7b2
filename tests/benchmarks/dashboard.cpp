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

#ifdef HAS_LOGBOOK
#include <Steward/Logbook>

#include <QFileInfo>
#include <QSqlDatabase>
#include <QSqlError>
#include <QSqlQuery>
#include <QTemporaryDir>
#endif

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
        property alias logbook: dashboard.logbook
        property alias showHistory: dashboard.showHistory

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

    QObject *window() const { return m_window.get(); }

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

#ifdef HAS_LOGBOOK
// Spreads short entries over the last week, since those make the most work for the page. One in
// four is a failure. Half are about 20 services, and the rest about 5,000 children.
void fillLogbook(const QString &file)
{
    {
        Controller controller;
        const Logbook logbook(controller, {.file = file});
        require(controller.start());
        logbook.entries({}, {}).waitForFinished();
    }
    QSqlDatabase database = QSqlDatabase::addDatabase("QSQLITE");
    database.setDatabaseName(file);
    database.open();
    const auto execute = [&database](const QString &statement) {
        if (QSqlQuery query(database); !query.exec(statement))
            qFatal("%s", qPrintable(query.lastError().text()));
    };
    execute("DELETE FROM entries");
    execute(QString(R"(
        WITH RECURSIVE steps(n, time) AS (
            SELECT 0, %1 UNION ALL SELECT n + 1, time + 3000 FROM steps WHERE n < 200000)
        INSERT INTO entries (time, until, count, uptime, kind, service, message, state, health)
        SELECT time, time, 1, 0,
            iif(n = 0, 'Started', iif(n % 4 = 1, 'ServiceFailed', 'ServiceChanged')),
            iif(n / 4 % 2, 'a service ' || (n / 8 % 20), 'pool/child ' || (n / 8 % 5000)),
            iif(n % 4 = 1, 'cannot open the port', NULL),
            iif(n % 4 = 3, 'Running', 'Backoff'), iif(n % 4 = 3, 'Ok', 'Unhealthy')
        FROM steps)")
                .arg(QDateTime::currentDateTimeUtc().addDays(-7).toMSecsSinceEpoch()));
    database.close();
    if (QFileInfo(file).size() < LogbookOptions().maxBytes / 8 * 7)
        qFatal("The logbook is not full");
}

// Opens the page, turns to the week, waits until a crash loop has renewed it, and closes it.
qint64 underFullLogbook()
{
    const QTemporaryDir folder;
    fillLogbook(folder.filePath("logbook"));
    Controller controller;
    require(controller.addService(
        {.name = "a crash loop",
         .start = [](const Context &) { return Error("cannot open the port"); },
         .restartPolicy = {.maxRestarts = RestartPolicy::Unlimited,
                           .initialBackoff = 100ms,
                           .maxBackoff = 100ms}}));
    Logbook logbook(controller, {.file = folder.filePath("logbook")});
    Screen screen(&controller);
    screen.window()->setProperty("logbook", QVariant::fromValue(&logbook));
    require(controller.start());

    auto *records = screen.window()->findChild<QObject *>("records");
    auto *failures = records->property("failures").value<QAbstractItemModel *>();
    int readings = 0;
    QObject::connect(failures, &QAbstractItemModel::dataChanged, &logbook, [&] {
        if (++readings == 3 && failures->rowCount() < 30'000)
            qFatal("The page has only %d failures", failures->rowCount());
    });
    return screen.longestStall([&] {
        screen.window()->setProperty("showHistory", readings < 3);
        records->setProperty("hours", readings == 0 ? 24 : 7 * 24);
        return readings >= 3;
    });
}
#endif

} // namespace

int main(int argc, char *argv[])
{
    qputenv("QT_QPA_PLATFORM", "offscreen");
    QQuickWindow::setGraphicsApi(QSGRendererInterface::Software);
    const QGuiApplication application(argc, argv);
    QLoggingCategory::setFilterRules("steward.*=false");

    QHash<QString, qint64 (*)()> loads{
        {"crashes", underCrashLoops}, {"attaches", underAttaches}, {"error", underHugeErrors}};
#ifdef HAS_LOGBOOK
    loads.insert("history", underFullLogbook);
#endif
    const auto load = loads.value(QCoreApplication::arguments().value(1));
    if (!load) {
        qCritical("Name a load: %s", qPrintable(loads.keys().join(' ')));
        return 2;
    }
    std::printf("%lld\n", load());
    return 0;
}
