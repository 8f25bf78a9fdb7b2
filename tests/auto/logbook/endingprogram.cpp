// A program that ends in one of many ways. Its arguments are the logbook's file, and that way.

#include "services.h"
#include "slowdisk.h"
#include "threadsanitizer.h"

#include <Steward/Exec>
#include <Steward/Logbook>

#include <QCoreApplication>
#include <QFileInfo>

#include <csignal>
#include <cstdio>

using namespace Testing;

namespace {

void stopFromOutside([[maybe_unused]] const std::stop_source &parent)
{
#ifdef Q_OS_UNIX
    std::raise(SIGTERM);
#else
    std::stop_source(parent).request_stop();
#endif
}

} // namespace

int main(int argc, char *argv[])
{
    QCoreApplication application(argc, argv);
    const LogbookOptions options{.file = QCoreApplication::arguments().value(1)};
    const QString way = QCoreApplication::arguments().value(2);

    const auto spooledBytes = [&] { return QFileInfo(options.file + ".lock").size(); };
    const qint64 inheritedBytes = spooledBytes();

    const std::stop_source parent;
    std::optional<Logbook> logbook;
    Controller controller({.handleSignals = true, .parentToken = parent.get_token()});
    logbook.emplace(controller, options);
    if (bringUp(controller, {idle("db")}))
        return 2;

    if (way == "crashes") {
        logbook->stateAt({}).waitForFinished();
        std::_Exit(3);
    }
    if (way == "crashes with nothing written") {
        blockUntil([&] { return spooledBytes() > inheritedBytes; });
        std::_Exit(3);
    }
    if (way == "runs on")
        std::getchar();
    if (way == "stop() and exit()") {
        controller.stop();
        std::exit(0);
    }
    if (way == "only the destructors")
        return 0;

    stopFromOutside(parent);
    if (way == "Steward::exec()")
        return exec(controller);
    if (way == "Qt's exec()") {
        QObject::connect(&controller, &Controller::stopped, &application, &QCoreApplication::quit,
                         Qt::QueuedConnection);
        return QCoreApplication::exec();
    }
    if (way == "waitForStopped()")
        return controller.waitForStopped() ? 0 : 2;

    blockUntil([&] { return controller.state() == Controller::State::Stopped; });
    if (way == "freezes")
        std::getchar();
    if (way == "blocks, and the logbook goes first")
        logbook.reset();
    else if (way != "blocks, and the controller goes first")
        std::exit(0);
    return 0;
}
