#include "options.h"

#include <QCommandLineParser>
#include <QDir>
#include <QFileInfo>

#include <cstdio>
#include <cstdlib>

namespace {

[[noreturn]] void refuse(const QString &why)
{
    std::fprintf(stderr, "kiosk: %s\n", qPrintable(why));
    std::exit(EXIT_FAILURE);
}

double number(const QCommandLineParser &parser, const QString &name, int least, int most)
{
    bool ok = false;
    const double value = parser.value(name).toDouble(&ok);
    if (ok && value >= least && value <= most)
        return value;
    refuse(QString("--%1 needs a number from %2 to %3, not \"%4\"")
               .arg(name, QString::number(least), QString::number(most), parser.value(name)));
}

std::optional<std::chrono::milliseconds> seconds(const QCommandLineParser &parser,
                                                 const QString &name)
{
    if (!parser.isSet(name))
        return std::nullopt;
    return std::chrono::milliseconds(qRound(1000 * number(parser, name, 0, 1'000'000)));
}

QString fileToWrite(const QCommandLineParser &parser, const QString &name)
{
    if (!parser.isSet(name))
        return {};
    const QFileInfo file(parser.value(name));
    if (file.fileName().isEmpty() || file.isDir())
        refuse(QString("--%1 needs the name of a file, not \"%2\"").arg(name, file.filePath()));
    if (!file.dir().exists())
        refuse(QString("--%1: there is no directory \"%2\"").arg(name, file.path()));
    return file.absoluteFilePath();
}

} // namespace

Options parseOptions()
{
    QCommandLineParser parser;
    parser.setApplicationDescription("A self-checkout whose services run under Steward.");
    parser.addHelpOption();
    parser.addOptions({
        {"database", "Keep the sales in this SQLite file, not in a temporary one.", "FILE"},
        {"port", "Read barcodes from this serial port, not from the simulated scanner.", "PORT"},
        {"control", "Listen for stewardctl at this path.", "SOCKET"},
        {"quit-after", "Shut down after this long.", "SECONDS"},
        {"screenshot", "With --quit-after, save the window as a PNG just before.", "FILE"},
        {"scan-interval", "The simulated shopper's time for each item (50).", "MS", "50"},
        {"no-faults", "Do not unplug the simulated scanner during the first seconds."},
        {"deadlock-after", "Deadlock two services, this long after it is first ready.", "SECONDS"},
        {"freeze-after", "Freeze the window once, this long after it is first ready.", "SECONDS"},
        {"freeze-for", "How long a freeze lasts (5).", "SECONDS"},
        {"operator", "Begin on the operator's page, which has the history."},
        {"dark", "Use dark colours."},
    });
    parser.process(QCoreApplication::arguments());

    if (const QStringList extra = parser.positionalArguments(); !extra.isEmpty())
        refuse(QString("unexpected argument \"%1\"; see --help").arg(extra.first()));
    if (parser.isSet("screenshot") && !parser.isSet("quit-after"))
        refuse("--screenshot needs --quit-after, which says when to take it");

    Options options;
    options.databaseFile = fileToWrite(parser, "database");
    options.controlSocket = fileToWrite(parser, "control");
    options.screenshotFile = fileToWrite(parser, "screenshot");
    options.scanInterval =
        std::chrono::milliseconds(qRound(number(parser, "scan-interval", 1, 60'000)));
    options.unplugOnce = !parser.isSet("no-faults");
    options.operatorPage = parser.isSet("operator");
    options.dark = parser.isSet("dark");
    options.quitAfter = seconds(parser, "quit-after");
    options.deadlockAfter = seconds(parser, "deadlock-after");
    options.freezeAfter = seconds(parser, "freeze-after");
    options.freezeFor = seconds(parser, "freeze-for").value_or(std::chrono::seconds(5));
    if (parser.isSet("port")) {
        options.portName = parser.value("port");
        if (options.portName.isEmpty())
            refuse("--port needs the name of a serial port, such as /dev/ttyACM0");
        // QSerialPort looks for a relative name in /dev.
        if (const QFileInfo file(options.portName); file.exists())
            options.portName = file.absoluteFilePath();
    }
    return options;
}
