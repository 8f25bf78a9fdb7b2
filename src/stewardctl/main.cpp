#include "stewardctl/commands.h"

#include <QCoreApplication>

using namespace Qt::StringLiterals;
using namespace Steward::Ctl;

namespace {

ExitCode run(const Arguments &arguments)
{
    const Console console;
    const QString &command = arguments.command;
    if (command == u"help" || command == u"version") {
        console.print(command == u"help" ? helpText()
                                         : u"stewardctl "_s + QLatin1StringView(STEWARD_VERSION));
        return ExitCode::Success;
    }
    if (command == u"status")
        return showStatus(arguments, console);
    if (command == u"watch")
        return watch(arguments, console);
    if (command == u"stacks")
        return showStacks(arguments, console);
    if (command != u"log")
        return giveOrder(arguments, console);
#ifdef WITH_LOGBOOK
    return showLog(arguments, console);
#else
    throw Failure{ExitCode::Unreachable,
                  u"log needs Steward::Logbook, which was not built; build Steward with SQLite"_s};
#endif
}

} // namespace

int main(int argc, char *argv[])
{
    const QCoreApplication application(argc, argv);
    try {
        return int(run(parseArguments(QCoreApplication::arguments())));
    } catch (const Failure &failure) {
        if (!failure.reason.isEmpty())
            complain(failure.reason);
        return int(failure.code);
    }
}
