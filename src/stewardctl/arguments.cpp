#include "stewardctl/arguments.h"

#include "stewardctl/failure.h"

#include <QCommandLineParser>
#include <QRegularExpression>

using namespace Qt::StringLiterals;

namespace Steward::Ctl {

namespace {

struct Syntax
{
    qsizetype fewestOperands;
    qsizetype mostOperands;
    QStringList options; // besides --socket, which an alias may give to every command
    QString usage;
};

[[noreturn]] void refuseUsage(const QString &why)
{
    throw Failure{ExitCode::Usage, why};
}

Syntax syntaxOf(const QString &command)
{
    if (command == u"status")
        return {0, 0, {u"json"_s, u"timeout"_s}, u"status [--json]"_s};
    if (command == u"restart" || command == u"start" || command == u"stop")
        return {1, 1, {u"timeout"_s}, command + u" NAME"_s};
    if (command == u"watch")
        return {0, 0, {u"timeout"_s}, command};
    if (command == u"stacks")
        return {0, 1, {u"timeout"_s}, u"stacks [NAME]"_s};
    if (command == u"log")
        return {1, 1, {u"since"_s, u"failures"_s}, u"log [--since TIME] [--failures] FILE"_s};
    refuseUsage(u"there is no command '%1'; see --help"_s.arg(command));
}

Duration durationOf(const QCommandLineParser &parser, const QString &option)
{
    static const QRegularExpression pattern(uR"(\A([1-9][0-9]{0,5})([smhd])\z)"_s);
    const QString text = parser.value(option);
    const QRegularExpressionMatch match = pattern.match(text);
    if (!match.hasMatch())
        refuseUsage(u"--%1 needs a time such as 30s, 10m, 12h or 7d, not '%2'"_s.arg(option, text));
    const QChar unit = text.back();
    const qint64 seconds = unit == u's' ? 1 : unit == u'm' ? 60 : unit == u'h' ? 3'600 : 86'400;
    return std::chrono::seconds(seconds * match.captured(1).toLongLong());
}

} // namespace

Arguments parseArguments(const QStringList &words)
{
    QCommandLineParser parser;
    parser.addOptions({
        QCommandLineOption(QStringList{u"h"_s, u"help"_s}),
        QCommandLineOption(u"version"_s),
        QCommandLineOption(u"json"_s),
        QCommandLineOption(u"failures"_s),
        QCommandLineOption(u"socket"_s, {}, u"PATH"_s, qEnvironmentVariable("STEWARD_SOCKET")),
        QCommandLineOption(u"since"_s, {}, u"TIME"_s),
        QCommandLineOption(u"timeout"_s, {}, u"TIME"_s, u"30s"_s),
    });
    if (!parser.parse(words))
        refuseUsage(parser.errorText() + u" See --help."_s);
    for (const QString &question : {u"help"_s, u"version"_s}) {
        if (parser.isSet(question))
            return {.command = question};
    }

    QStringList operands = parser.positionalArguments();
    if (operands.isEmpty())
        refuseUsage(u"name a command, such as status; see --help"_s);
    const QString command = operands.takeFirst();
    const Syntax syntax = syntaxOf(command);
    if (operands.size() < syntax.fewestOperands || operands.size() > syntax.mostOperands
        || operands.contains(QString()))
        refuseUsage(u"usage: stewardctl "_s + syntax.usage);
    const QStringList options = parser.optionNames();
    for (const QString &option : options) {
        if (option != u"socket" && !syntax.options.contains(option))
            refuseUsage(
                u"%1 has no --%2; usage: stewardctl %3"_s.arg(command, option, syntax.usage));
    }

    Arguments arguments{.command = command,
                        .operand = operands.value(0),
                        .socket = parser.value(u"socket"_s),
                        .timeout = durationOf(parser, u"timeout"_s),
                        .json = parser.isSet(u"json"_s),
                        .failures = parser.isSet(u"failures"_s)};
    if (parser.isSet(u"since"_s))
        arguments.since = durationOf(parser, u"since"_s);
    if (arguments.socket.isEmpty() && command != u"log")
        refuseUsage(u"name the application's socket with --socket PATH, or in STEWARD_SOCKET"_s);
    return arguments;
}

QString helpText()
{
    return QStringLiteral(R"(Usage: stewardctl [--socket PATH] COMMAND
Inspects and steers an application whose services run under Steward.

Commands:
  status [--json]   Show each service and check
  restart NAME      Restart a service, and wait until it is ready
  start NAME        Switch a service on, and wait until it is ready
  stop NAME         Switch a service off, and wait until it has ended
  watch             Show how things stand, and then each change
  stacks [NAME]     Show what each thread is executing
  log [--since TIME] [--failures] FILE
                    Show a logbook. The application need not be running.

Options:
  --socket PATH     The application's ControlSocket. Default: $STEWARD_SOCKET
  --timeout TIME    How long to wait for the result. Default: 30s
  -h, --help        Show this text
  --version         Show the version

A child's NAME is parent/child. A TIME is like 30s, 10m, 12h or 7d.

Exit codes:
  0  Success. For status: the application is ready.
  1  The request failed. For status: the application is not ready.
  2  The arguments are wrong.
  3  The application does not answer, or the file cannot be read.)");
}

} // namespace Steward::Ctl
