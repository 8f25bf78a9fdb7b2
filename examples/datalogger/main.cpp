#include "logger.h"
#include "window/mainwindow.h"

#include <Steward/Exec>

#include <QApplication>
#include <QCommandLineParser>

int main(int argc, char *argv[])
{
    const QApplication application(argc, argv);

    QCommandLineParser parser;
    parser.setApplicationDescription("Copies samples from a Redis stream into SQLite.\n"
                                     "The server's password is taken from REDISCLI_AUTH.");
    parser.addHelpOption();
    parser.addOptions({{"host", "The server's name or address.", "host", "127.0.0.1"},
                       {"port", "The server's port.", "port", "6379"},
                       {"database", "Where to keep the samples.", "file", "samples.sqlite"}});
    parser.process(application);

    const ServerSettings settings{.host = parser.value("host"),
                                  .port = parser.value("port").toUShort(),
                                  .password = qEnvironmentVariable("REDISCLI_AUTH")};
    const QString file = parser.value("database");
    if (settings.port == 0 || file.isEmpty() || !parser.positionalArguments().isEmpty())
        parser.showHelp(EXIT_FAILURE);

    Logger logger(settings);
    if (logger.addServices(file))
        return EXIT_FAILURE; // Steward has logged the reason.

    MainWindow window(&logger);
    window.show();
    return Steward::exec(logger.controller());
}
