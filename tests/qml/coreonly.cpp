// Shows the dashboard without linking Steward::Qml, or naming anything in it.

#include <Steward/Controller>

#include <QGuiApplication>
#include <QQmlComponent>
#include <QQmlEngine>

int main(int argc, char *argv[])
{
    const QGuiApplication application(argc, argv);
    Steward::Controller controller;
    QQmlEngine engine;
    QQmlComponent component(&engine);
    component.setData("import Steward\nHealthDashboard {}", QUrl());
    const std::unique_ptr<QObject> dashboard(
        component.createWithInitialProperties({{"controller", QVariant::fromValue(&controller)}}));
    if (!dashboard) {
        qCritical("%s", qPrintable(component.errorString()));
        return EXIT_FAILURE;
    }
    const QObject *banner = dashboard->findChild<QObject *>("banner");
    return banner && banner->property("text") == "Not started" ? EXIT_SUCCESS : EXIT_FAILURE;
}
