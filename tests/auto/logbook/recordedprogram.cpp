// A program with a logbook. Its arguments are the file, and what happens to it.

#include "services.h"
#include "shortage.h"
#include "slowdisk.h"
#include "threadsanitizer.h"

#include <Steward/Exec>
#include <Steward/Logbook>
#include <Steward/Supervisor>
#ifdef HAS_STACKS
#include <Steward/Stacks>
#endif

#include <QCoreApplication>
#include <QTimer>

#include <cstdio>

using namespace Testing;

namespace {

void say(const char *line)
{
    std::puts(line);
    std::fflush(stdout);
}

Error openPort(const Context &)
{
    throw std::runtime_error("no port");
}

// Each failure reads differently and has a service of its own, so none is folded.
void failOnce(Supervisor &supervisor, int number)
{
    const QString name = QString::number(number);
    if (supervisor.attach({.name = name, .start = returns(Error(name + QString(500, '.')))}))
        qFatal("Cannot attach");
    blockUntil([&] { return stateOf(supervisor, name) == ServiceState::Failed; });
    supervisor.detach(name);
}

// Keeps writing, and says the number of each failure that is on disk.
[[noreturn]] void churn(Supervisor &supervisor, const Logbook &logbook, Duration pause)
{
    for (int number = 1;; ++number) {
        std::this_thread::sleep_for(pause);
        failOnce(supervisor, number);
        logbook.stateAt({}).waitForFinished();
        if (!logbook.error())
            say(QByteArray::number(number).constData());
    }
}

void fillDiskAndFreeIt(Supervisor &supervisor, const Logbook &logbook)
{
    logbook.stateAt({}).waitForFinished();
    auto shortage = std::make_unique<DiskShortage>();
    for (int number = 1; number <= 40; ++number) {
        failOnce(supervisor, number);
        logbook.stateAt({}).waitForFinished();
    }
    say(logbook.error() ? "full" : "not full");
    std::getchar();
    shortage.reset();
    say(blockUntil([&] { return !logbook.error(); }) ? "resumed" : "still full");
}

// The soft limit alone, with the signal's default action.
void limitFileSize([[maybe_unused]] qint64 bytes)
{
#ifdef Q_OS_UNIX
    rlimit limit{};
    getrlimit(RLIMIT_FSIZE, &limit);
    limit.rlim_cur = rlim_t(bytes);
    setrlimit(RLIMIT_FSIZE, &limit);
#endif
}

void outgrowTheLimit(Supervisor &supervisor, const Logbook &logbook)
{
    for (int number = 1; number <= 200; ++number) {
        failOnce(supervisor, number);
        if (number % 10 == 0)
            logbook.stateAt({}).waitForFinished();
    }
}

} // namespace

int main(int argc, char *argv[])
{
    const QCoreApplication application(argc, argv);
    const QString file = QCoreApplication::arguments().value(1);
    const QString fate = QCoreApplication::arguments().value(2);

    Supervisor supervisor;
    Controller controller({.shutdownTimeout = fate == "hangs" ? 200ms : Patience});
    qint64 maxBytes = 128 << 10;
    Service service = idle("db");
    if (fate == "hangs")
        service.stop = blocksAt(Gate());
    else if (fate == "crashes")
        service.start = [](const Context &) -> Error { std::_Exit(3); };
    else if (fate == "throws")
        service = {.name = "db", .start = openPort, .importance = Importance::Critical};
#ifdef HAS_STACKS
    if (fate == "is traced" && !traceHangs(controller)) {
        service.status = blocksAt<CheckResult>(Gate());
        service.probeTimeout = 200ms;
        maxBytes = 1 << 20; // for a spool with room for the stack
    }
#endif
    if (addAll(controller, {service, supervisor.asService("jobs")}))
        return 2;
    if (const int limit = qEnvironmentVariableIntValue("FILE_SIZE_LIMIT"))
        limitFileSize(limit);
    const Logbook logbook(controller, {.file = file, .maxBytes = maxBytes});

    QTimer::singleShot(0, &controller, [&] {
        if (fate == "throws" || fate == "is traced")
            return;
        blockUntil([&] { return controller.isReady(); });
        if (fate == "exits")
            std::exit(0);
        if (fate.startsWith("churns"))
            churn(supervisor, logbook, fate == "churns" ? 0ms : 10ms);
        if (fate == "crashes in a flood") {
            for (int number = 1; number <= 200; ++number) {
                std::ignore = supervisor.attach(idle(QString("routine %1").arg(number)));
                supervisor.detach(QString("routine %1").arg(number)).waitForFinished();
            }
            failOnce(supervisor, 1);
            say("flooded");
            std::getchar();
        }
        if (fate == "grows")
            outgrowTheLimit(supervisor, logbook);
        if (fate == "fills the disk")
            fillDiskAndFreeIt(supervisor, logbook);
        if (fate == "freezes") {
            failOnce(supervisor, 1);
            say("frozen");
            std::getchar();
        }
        QCoreApplication::quit();
    });
    return exec(controller);
}
