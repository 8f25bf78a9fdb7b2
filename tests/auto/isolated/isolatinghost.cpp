// A program with one isolated Worker. The first argument says what its main() does wrong, if
// anything. It prints how each run goes, and restarts the Worker at each line of input.

#include "threadsanitizer.h"

#include <Steward/Isolated>
#include <Steward/Steward>

#include <QCoreApplication>

#include <iostream>
#include <string_view>

using namespace Steward;

namespace {

struct Idler : Worker
{
    qint64 process() const { return QCoreApplication::applicationPid(); }
};

} // namespace

int main(int argc, char *argv[])
{
    const std::string_view mistake = argc > 1 ? argv[1] : "";
    if (mistake != "no call" && mistake != "late" && mistake != "other class") {
        if (const std::optional<int> code = serveIsolated<Idler>(argc, argv))
            return *code;
    }
    if (mistake == "other class" && serveIsolated<Worker>(argc, argv))
        return EXIT_FAILURE;
    const QCoreApplication application(argc, argv);
    if (mistake == "late" && serveIsolated<Idler>(argc, argv))
        return EXIT_FAILURE;

    const IsolatedHandle<Idler> idler;
    Controller controller;
    Service service =
        idler.service("idler", [](QProcess &) { std::cout << "launched" << std::endl; });
    service.restartPolicy.maxRestarts = RestartPolicy::Unlimited;
    if (controller.addService(service) || controller.start())
        return EXIT_FAILURE;

    for (std::string line;;) {
        if (controller.whenReady("idler").result()) {
            const Error error = controller.serviceInfo("idler")->error;
            std::cout << (error.is(Error::Kind::Permanent) ? "permanent: " : "")
                      << error.message().toStdString() << std::endl;
            return EXIT_SUCCESS;
        }
        const Result<qint64> child =
            idler.call(method<&Idler::process>(), std::chrono::minutes(1)).result();
        std::cout << "ready " << child.value.value_or(0) << std::endl;
        if (!std::getline(std::cin, line) || controller.restartService("idler"))
            return EXIT_SUCCESS;
    }
}
