// Supervises the program that its arguments name, and forwards that program's input and output.

#include "threadsanitizer.h"

#include <Steward/Steward>

#include <QCoreApplication>

int main(int argc, char *argv[])
{
    const QCoreApplication application(argc, argv);
    const QStringList arguments = QCoreApplication::arguments();
    const auto forward = [](QProcess &process) {
        process.setProcessChannelMode(QProcess::ForwardedChannels);
        process.setInputChannelMode(QProcess::ForwardedInputChannel);
    };
    Steward::Controller controller;
    if (controller.addService(
            Steward::processService("helper", {arguments.value(1), arguments.mid(2), forward})))
        return 1;
    return Steward::exec(controller);
}
