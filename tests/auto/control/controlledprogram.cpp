// controlledprogram SOCKET ENDING
// Ends as ENDING says, once a line comes in. Its letters destroy the [a]pplication, [c]ontroller
// and [s]ocket, call e[x]it(), or [f]ork a child that does. What is left is destroyed as a static.

#include "threadsanitizer.h"

#include <Steward/Control>
#include <Steward/Controller>

#include <QCoreApplication>
#include <QFile>

#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>

int main(int argc, char *argv[])
{
    const QString path = QString::fromLocal8Bit(argv[1]);
    const std::string ending = argv[2];
    static auto *application = new QCoreApplication(argc, argv);
    static auto *controller = new Steward::Controller;
    static auto socket = std::make_unique<Steward::ControlSocket>(*controller, path);
    const auto start = [](const Steward::Context &) { return Steward::Error(); };
    if (socket->error() || controller->addService({.name = "pump", .start = start})
        || (ending.front() != 'f' && controller->start()))
        return 1;
    std::puts("ready");
    std::fflush(stdout);
    std::getchar();

    for (const char step : ending) {
        if (step == 'a') {
            delete application;
        } else if (step == 'c') {
            delete controller;
        } else if (step == 's') {
            socket.reset();
        } else if (step == 'x') {
            [[maybe_unused]] static auto *volatile neverDestroyed = socket.release();
            std::exit(0);
        } else if (const pid_t child = fork(); child == 0) {
            std::exit(0);
        } else {
            waitpid(child, nullptr, 0);
        }
        std::puts(QFile::exists(path) ? "open" : "closed");
    }
    return 0;
}
