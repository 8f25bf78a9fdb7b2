#include <Steward/Controller>
#include <Steward/Isolated>

#include <QCoreApplication>

struct Reporter : Steward::Worker
{
    qint64 process() const { return QCoreApplication::applicationPid(); }
};

// It succeeds if the Worker answers from another process.
int main(int argc, char *argv[])
{
    if (const auto code = Steward::serveIsolated<Reporter>(argc, argv))
        return *code;
    const QCoreApplication application(argc, argv);
    Steward::Controller controller;
    const Steward::IsolatedHandle<Reporter> reporter;
    if (controller.addService(reporter.service("reporter")) || controller.start())
        return 1;
    const Steward::Result<qint64> answer =
        reporter.call(Steward::method<&Reporter::process>(), std::chrono::minutes(1)).result();
    return answer.value && answer.value != QCoreApplication::applicationPid() ? 0 : 1;
}
