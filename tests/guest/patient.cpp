// Runs in the kiosk's place, for the faults that the kiosk cannot have. Its argument names one.

#include <Steward/Steward>
#include <Steward/Systemd>

#include <QCoreApplication>
#include <QThread>

using namespace Steward;
using namespace std::chrono_literals;

namespace {

Service savingFor(const QString &name, std::chrono::seconds time)
{
    Service service{.name = name};
    service.stop = [=](QDeadlineTimer) {
        qInfo("%s is saving", qPrintable(name));
        QThread::sleep(time.count());
        qInfo("%s has saved", qPrintable(name));
        return Error();
    };
    return service;
}

Service failing(Importance importance)
{
    Service service{.name = "pump"};
    service.run = [](const Context &context) {
        context.sleep(3s);
        return Error("jammed");
    };
    service.importance = importance;
    service.restartPolicy.maxRestarts = 0;
    return service;
}

Service missing()
{
    Service service{.name = "pump"};
    service.start = [](const Context &) { return Error("not plugged in"); };
    service.restartPolicy.maxRestarts = RestartPolicy::Unlimited;
    return service;
}

Service migrating()
{
    Service service{.name = "database"};
    service.start = [](const Context &context) {
        for (int step = 0; step < 15 && context.sleep(1s); ++step)
            context.reportProgress("migrating", step / 15.0);
        return Error();
    };
    return service;
}

Service withSlowProbe()
{
    Service service{.name = "pump"};
    service.status = [] {
        QThread::sleep(3);
        return Error();
    };
    service.probeInterval = service.probeTimeout = 1s;
    return service;
}

Service helper(Duration stopTimeout)
{
    const QString script =
        "trap 'echo helper is saving; sleep 2; echo helper has saved; exit' TERM;"
        "echo helper runs; while :; do sleep 1 & wait; done";
    const auto configure = [](QProcess &process) {
        process.setProcessChannelMode(QProcess::ForwardedChannels);
    };
    Service service = processService(
        "helper", {.program = "sh", .arguments = {"-c", script}, .configure = configure});
    service.stopTimeout = stopTimeout;
    return service;
}

std::map<QString, QList<Service>> servicesByFault()
{
    const Service store = savingFor("store", 1s);
    return {
        {"required", {store, failing(Importance::Required)}},
        {"critical", {store, failing(Importance::Critical)}},
        {"optional", {store, failing(Importance::Optional)}},
        {"missing", {store, missing()}},
        {"migrating", {migrating()}},
        {"slow-probe", {withSlowProbe()}},
        {"slow-stop", {savingFor("store", 9s)}},
        {"stuck-stop", {store, savingFor("pump", 1h)}},
        {"helper", {helper(5s), store}},
        {"hurried-helper", {helper(1s)}},
    };
}

} // namespace

int main(int argc, char *argv[])
{
    const QCoreApplication application(argc, argv);
    Controller controller({.shutdownTimeout = 15s, .handleSignals = true});
    const QList<Service> services = servicesByFault().at(QCoreApplication::arguments().at(1));
    for (const Service &service : services) {
        if (controller.addService(service))
            return 2;
    }
    notifySystemd(controller);
    return exec(controller);
}
