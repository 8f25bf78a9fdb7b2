#include <Steward/Adopt>
#include <Steward/Controller>
#include <Steward/Exec>
#include <Steward/Mirror>

#ifdef WITH_CONTROL
#include <Steward/Control>
#endif
#ifdef WITH_LOGBOOK
#include <Steward/Logbook>
#endif
#ifdef WITH_QML
#include <QQmlComponent>
#include <QQmlEngine>
#endif
#ifdef WITH_SYSTEMD
#include <Steward/Systemd>
#endif
#ifdef WITH_TEST
#include <Steward/test/manualclock.h>
#endif

#include <QCoreApplication>

#include <string>

// One program uses every component, because each compilation takes seconds.
int main(int argc, char *argv[])
{
    const QCoreApplication application(argc, argv);
    Steward::Controller controller({.stopOnGiveUp = true});
    const auto parse = [](const Steward::Context &) {
        return std::stoi("many") > 0 ? Steward::Error() : Steward::Error(QStringLiteral("none"));
    };
    if (controller.addService({.name = QStringLiteral("parser"), .start = parse}))
        return 1;

#ifdef WITH_CONTROL
    const Steward::ControlSocket control(controller, QStringLiteral("qmake.socket"));
#endif
#ifdef WITH_LOGBOOK
    const Steward::Logbook logbook(controller, {.file = QStringLiteral("qmake.sqlite")});
#endif
#ifdef WITH_QML
    QQmlEngine engine;
    QQmlComponent dashboard(&engine);
    dashboard.setData("import Steward\nHealthDashboard {}", {});
    if (!dashboard.isReady())
        qFatal("%s", qPrintable(dashboard.errorString()));
#endif
#ifdef WITH_SYSTEMD
    Steward::notifySystemd(controller);
#endif
#ifdef WITH_TEST
    const Steward::Test::ManualClock clock;
#endif
    return Steward::exec(controller) == 1 ? 0 : 1;
}
