// Stands in for the programs that the manual starts. The name of its file says which.

#include <QCoreApplication>
#include <QLocalServer>
#include <QLocalSocket>

#include <filesystem>
#include <fstream>
#include <iostream>
#include <string>

namespace {

// A report comes in the same write as each reply, so that a probe that reads would take it.
int modem()
{
    bool isHung = false;
    int reports = 0;
    for (std::string line; std::getline(std::cin, line);) {
        isHung = isHung || line == "hang";
        if (line == "status" && !isHung)
            std::cout << "report " + std::to_string(++reports) + "\nok\n" << std::flush;
    }
    return 0;
}

// Fails the first time that it runs in a directory.
int migrate()
{
    const bool isFirst = !std::filesystem::exists("tried");
    std::ofstream("tried").put('\n');
    std::cout << (isFirst ? "last words\n" : "migrated\n");
    return isFirst ? 1 : 0;
}

// The guide's modem, which answers on a socket.
int serve()
{
    QLocalServer server;
    QLocalServer::removeServer("modemd");
    if (!server.listen("modemd"))
        return 1;
    while (server.waitForNewConnection(-1)) {
        QLocalSocket *client = server.nextPendingConnection();
        while (client->canReadLine() || client->waitForReadyRead(-1)) {
            if (!client->canReadLine())
                continue;
            const QByteArray command = client->readLine();
            if (command == "crash\n")
                return 3;
            client->write("did " + command);
            client->waitForBytesWritten(-1);
        }
    }
    return 1;
}

} // namespace

int main(int argc, char *argv[])
{
    const QCoreApplication application(argc, argv);
    const std::filesystem::path name = std::filesystem::path(argv[0]).stem();
    if (name == "migrate")
        return migrate();
    return name == "modemd" ? modem() : serve();
}
