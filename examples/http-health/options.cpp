#include "options.h"

#include <QCommandLineParser>
#include <QCoreApplication>

#include <cstdio>
#include <cstdlib>

namespace {

[[noreturn]] void refuse(const QString &why)
{
    std::fprintf(stderr, "http-health: %s\n", qPrintable(why));
    std::exit(EXIT_FAILURE);
}

int wholeNumber(const QCommandLineParser &parser, const QString &option, int most)
{
    bool ok = false;
    const int value = parser.value(option).toInt(&ok);
    if (!ok || value < 0 || value > most)
        refuse(QString("--%1 needs a whole number from 0 to %2").arg(option).arg(most));
    return value;
}

QString text(const QCommandLineParser &parser, const QString &option)
{
    QString value = parser.value(option);
    if (value.isEmpty())
        refuse(QString("--%1 cannot be empty").arg(option));
    return value;
}

} // namespace

Options parseOptions()
{
    QCommandLineParser parser;
    parser.setApplicationDescription("Serves /livez, /readyz and /metrics for its own services.");
    parser.addHelpOption();
    parser.addOptions({
        {"address", "Listen on this IP address (default: 127.0.0.1).", "ADDRESS", "127.0.0.1"},
        {"port", "Listen on this port; 0 picks one (default: 8080).", "PORT", "8080"},
        {"directory", "What the inbox service needs (default: inbox).", "DIRECTORY", "inbox"},
        {"name", "The inbox service's name (default: inbox).", "NAME", "inbox"},
        {"drain", "Answer 503 this long before stopping (default: 0).", "SECONDS", "0"},
    });
    parser.process(QCoreApplication::arguments());
    if (const QStringList extra = parser.positionalArguments(); !extra.isEmpty())
        refuse(QString("unexpected argument \"%1\"; see --help").arg(extra.first()));

    const QHostAddress address(parser.value("address"));
    if (address.isNull())
        refuse("--address needs an IP address, such as 127.0.0.1 or ::1");

    return {
        .address = address,
        .port = quint16(wholeNumber(parser, "port", 65'535)),
        .name = text(parser, "name"),
        .directory = text(parser, "directory"),
        .drain = std::chrono::seconds(wholeNumber(parser, "drain", 3'600)),
    };
}
