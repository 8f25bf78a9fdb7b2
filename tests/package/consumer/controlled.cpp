#include <Steward/Control>
#include <Steward/Controller>

#include <QCoreApplication>
#include <QProcess>

// The installed stewardctl prints this program's status, which is that it is not ready.
int main(int argc, char *argv[])
{
    const QCoreApplication application(argc, argv);
    Steward::Controller controller;
    const auto start = [](const Steward::Context &) { return Steward::Error(); };
    const QString path = QStringLiteral("steward-%1").arg(QCoreApplication::applicationPid());
    const Steward::ControlSocket control(controller, path);
    if (control.error() || controller.addService({.name = "printer", .start = start}))
        return 1;
    return QProcess::execute(STEWARDCTL, {"--socket", path, "status"}) == 1 ? 0 : 1;
}
