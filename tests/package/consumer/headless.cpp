#include <Steward/Steward>

#include <QCoreApplication>

#include <cstdio>

static_assert(__cplusplus >= 202002L, "Steward::Core must bring C++20");

// Its one service fails, is restarted and completes, which ends the program.
int main(int argc, char *argv[])
{
    const QCoreApplication application(argc, argv);

    int runs = 0;
    Steward::Controller controller;
    const Steward::Error refused = controller.addService({
        .name = QStringLiteral("job"),
        .run =
            [&runs](const Steward::Context &) {
                return ++runs == 1 ? Steward::Error(QStringLiteral("not yet")) : Steward::Error();
            },
        .restartPolicy = {.maxRestarts = 1, .initialBackoff = Steward::Duration(1)},
        .runToCompletion = true,
    });
    if (refused)
        return 1;

    const int exitCode = Steward::exec(controller);
    std::printf("job ran %d times\n", runs);
    return exitCode;
}
