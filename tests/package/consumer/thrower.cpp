#include <Steward/Controller>
#include <Steward/Exec>

#include <QCoreApplication>

#include <string>

// It neither throws nor names anything of Steward::Stacks, yet its log is to say where it failed.
int main(int argc, char *argv[])
{
    const QCoreApplication application(argc, argv);
    Steward::Controller controller({.stopOnGiveUp = true});
    const auto parse = [](const Steward::Context &) {
        return std::stoi("many") > 0 ? Steward::Error() : Steward::Error(QStringLiteral("none"));
    };
    if (controller.addService({.name = QStringLiteral("parser"), .start = parse}))
        return 1;
    return Steward::exec(controller) == 1 ? 0 : 1;
}
