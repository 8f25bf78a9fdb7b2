#include <Steward/Controller>
#include <Steward/Systemd>

#include <QCoreApplication>

// It has only to link and load: Steward::Systemd must bring libsystemd, shared or static.
int main(int argc, char *argv[])
{
    const QCoreApplication application(argc, argv);
    Steward::Controller controller;
    Steward::notifySystemd(controller);
    return 0;
}
