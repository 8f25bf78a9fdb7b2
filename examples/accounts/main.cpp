#include "syncclient.h"
#include "syncserver.h"

#include <Steward/Controller>
#include <Steward/Exec>

#include <QCommandLineParser>
#include <QGuiApplication>
#include <QMetaEnum>
#include <QQmlApplicationEngine>
#include <QQmlExtensionPlugin>
#include <QQuickWindow>
#include <QTime>
#include <QTimer>

#include <cstdio>

Q_IMPORT_QML_PLUGIN(AccountsPlugin)

using namespace std::chrono_literals;

namespace {

struct Options
{
    std::optional<std::chrono::milliseconds> quitAfter;
    QString screenshotFile;
};

[[noreturn]] void refuse(const QString &why)
{
    std::fprintf(stderr, "accounts: %s\n", qPrintable(why));
    std::exit(EXIT_FAILURE);
}

Options parseOptions()
{
    QCommandLineParser parser;
    parser.setApplicationDescription("A sync client whose accounts come and go under Steward.");
    parser.addHelpOption();
    parser.addOptions({
        {"quit-after", "Shut down after this long.", "SECONDS"},
        {"screenshot", "With --quit-after, save the window as a PNG just before.", "FILE"},
    });
    parser.process(QCoreApplication::arguments());
    if (const QStringList extra = parser.positionalArguments(); !extra.isEmpty())
        refuse(QString("unexpected argument \"%1\"; see --help").arg(extra.first()));

    Options options{.quitAfter = {}, .screenshotFile = parser.value("screenshot")};
    if (parser.isSet("quit-after")) {
        bool ok = false;
        const double seconds = parser.value("quit-after").toDouble(&ok);
        if (!(ok && seconds >= 0 && seconds <= 1'000'000))
            refuse("--quit-after needs a number from 0 to 1000000");
        options.quitAfter = std::chrono::milliseconds(qRound(1000 * seconds));
    }
    if (parser.isSet("screenshot") && !options.quitAfter)
        refuse("--screenshot needs --quit-after, which says when to take it");
    if (parser.isSet("screenshot") && options.screenshotFile.isEmpty())
        refuse("--screenshot needs the name of a file");
    return options;
}

void print(const QString &name, const QString &what)
{
    std::puts(qPrintable(QTime::currentTime().toString(u"HH:mm:ss.zzz ") + name + ": " + what));
    std::fflush(stdout);
}

void printTransitions(const Steward::Supervisor *supervisor)
{
    using Steward::ServiceState;
    const auto states = std::make_shared<QHash<QString, ServiceState>>();
    const auto changed = [states](const Steward::ServiceInfo &info) {
        // The signal also reports changes of health.
        if (std::exchange((*states)[info.name], info.state) == info.state)
            return;
        QString what = QMetaEnum::fromType<ServiceState>().valueToKey(int(info.state));
        if (info.state == ServiceState::Backoff || info.state == ServiceState::Failed)
            what += " (" + info.error.message() + ')';
        print(info.name, what);
    };
    const auto removed = [states](const QString &name) {
        states->remove(name);
        print(name, "Removed");
    };
    QObject::connect(supervisor, &Steward::Supervisor::serviceChanged, supervisor, changed);
    QObject::connect(supervisor, &Steward::Supervisor::serviceRemoved, supervisor, removed);
}

// What a person might do in the first seconds. It ends early with the shutdown.
void simulateUser(SyncClient *client, const Steward::Controller *controller)
{
    client->add("home", SyncServer::Password);
    client->add("work", SyncServer::Password);
    client->add("trial", SyncServer::Password);
    client->add("archive", "forgotten");
    QTimer::singleShot(1500ms, controller, [client, controller] {
        if (controller->state() != Steward::Controller::State::Running)
            return;
        client->add("photos", SyncServer::Password);
        client->remove("trial");
    });
}

} // namespace

int main(int argc, char *argv[])
{
    const QGuiApplication application(argc, argv);
    const Options options = parseOptions();

    SyncServer server;
    if (!server.listen(QHostAddress::LocalHost))
        refuse("the server cannot listen: " + server.errorString());

    SyncClient client(server.serverPort());
    Steward::Controller controller({.handleSignals = true});
    if (controller.addService(client.supervisor().asService("accounts")))
        return EXIT_FAILURE;
    printTransitions(&client.supervisor());
    simulateUser(&client, &controller);

    QQmlApplicationEngine engine;
    engine.addImportPath("qrc:/qt/qml");
    engine.setInitialProperties({{"client", QVariant::fromValue(&client)},
                                 {"accounts", QVariant::fromValue(&client.supervisor())}});
    engine.load(QUrl("qrc:/qt/qml/Accounts/Main.qml"));
    auto *window = qobject_cast<QQuickWindow *>(engine.rootObjects().value(0));
    if (!window)
        return EXIT_FAILURE;

    if (options.quitAfter) {
        QTimer::singleShot(*options.quitAfter, Qt::PreciseTimer, &controller, [&] {
            const QString &file = options.screenshotFile;
            if (file.isEmpty() || window->grabWindow().save(file, "PNG")) {
                controller.stop();
            } else {
                const Steward::Error error("cannot save the screenshot as " + file);
                std::fprintf(stderr, "accounts: %s\n", qPrintable(error.message()));
                controller.stopWithError(error);
            }
        });
    }

    return Steward::exec(controller);
}
