// The program that tst_endings ends: writingprogram DIRECTORY steward|plain. It is written as a
// newcomer would write it, with default timeouts. Its Workers acknowledge a write once it is in
// their buffer, and flush only in stop.
//
// It takes one command to a line, and answers each that it survives with "done":
//   backlog WORKER COUNT, restart WORKER, fail WORKER, quit, stop, exit
// It also says "ready", "acknowledged ID", "refused ID", "unknown ID" and "main returns".

#include "endsignals.h"
#include "inputwatch.h"

#include <Steward/Steward>

#include <QCoreApplication>
#include <QDir>
#include <QFile>
#include <QThread>
#include <QTimer>

#include <array>
#include <cstdio>
#include <cstdlib>

using namespace std::chrono_literals;

namespace {

constexpr int WorkerCount = 3;
constexpr int ExitCode = 3;

void say(const QByteArray &line)
{
    std::puts(line.constData());
    std::fflush(stdout);
}

class Store : public Steward::Worker
{
public:
    explicit Store(const QString &path) { m_file.setFileName(path); }

    Steward::Error start(Steward::Context) override
    {
        return m_file.open(QIODevice::Append) ? Steward::Error() : fileError();
    }

    Steward::Error stop(QDeadlineTimer) override
    {
        QThread::msleep(30);
        return m_file.write(m_buffer) == m_buffer.size() && m_file.flush() ? Steward::Error()
                                                                           : fileError();
    }

    void write(int id, std::chrono::milliseconds effort)
    {
        QThread::msleep(effort.count());
        m_buffer += QByteArray::number(id) + '\n';
    }

    void fail() { context().fail(Steward::Error("asked to fail")); }

private:
    Steward::Error fileError() const { return Steward::Error(m_file.errorString()); }

    QFile m_file{this};
    QByteArray m_buffer;
};

class Writer : public QObject
{
public:
    Writer(Steward::Controller &controller, const QDir &directory) : m_controller(controller)
    {
        for (int i = 0; i < WorkerCount; ++i) {
            const QString path = directory.filePath(nameOf(i));
            Steward::Service service =
                m_stores.at(i).service(nameOf(i), [path] { return std::make_unique<Store>(path); });
            service.restartPolicy.maxRestarts = 3;
            if (const Steward::Error error = controller.addService(service))
                qFatal("%s", qPrintable(error.message()));
        }
        // The writes go on through the shutdown, as nothing tells a newcomer to stop them.
        m_steadyWrites.callOnTimeout(this, [this] { write(m_lastId % WorkerCount, 0ms); });
        m_steadyWrites.start(10ms);
    }

private:
    static QString nameOf(int worker) { return "store" + QString::number(worker); }

    void write(int worker, std::chrono::milliseconds effort)
    {
        const int id = ++m_lastId;
        const auto answer = [this, id, worker](const Steward::Result<void> &result) {
            const QByteArray number = QByteArray::number(id);
            if (result.error) {
                const bool neverRan = result.error.kind() == Steward::Error::Kind::Unavailable;
                say((neverRan ? "refused " : "unknown ") + number);
                return;
            }
            say("acknowledged " + number);
            if (!std::exchange(m_hasWritten.at(worker), true)
                && std::ranges::count(m_hasWritten, true) == WorkerCount)
                say("ready");
        };
        m_stores.at(worker).call([id, effort](Store &store) { store.write(id, effort); }, this,
                                 answer);
    }

    void readCommand()
    {
        const QByteArray line = Testing::InputWatch::readLine();
        if (line.isEmpty()) { // The test has gone.
            m_input.stop();
            m_controller.stop();
            return;
        }
        const QByteArrayList words = line.trimmed().split(' ');
        obey(words.first(), words.value(1).toInt(), words.value(2).toInt());
        say("done");
    }

    void obey(const QByteArray &command, int worker, int count)
    {
        if (command == "backlog") {
            for (int i = 0; i < count; ++i)
                write(worker, 10ms);
        } else if (command == "restart") {
            if (const Steward::Error error = m_controller.restartService(nameOf(worker)))
                qFatal("%s", qPrintable(error.message()));
        } else if (command == "fail") {
            m_stores.at(worker).post(&Store::fail);
        } else if (command == "quit") {
            QCoreApplication::quit();
        } else if (command == "stop") {
            m_controller.stop();
        } else if (command == "exit") {
            std::exit(ExitCode);
        } else {
            qFatal("unknown command %s", command.constData());
        }
    }

    Steward::Controller &m_controller;
    std::array<Steward::Handle<Store>, WorkerCount> m_stores;
    std::array<bool, WorkerCount> m_hasWritten{};
    int m_lastId = 0;
    QTimer m_steadyWrites{this};
    Testing::InputWatch m_input{[this] { readCommand(); }};
};

int run(const QDir &directory, bool underSteward)
{
    Steward::Controller controller({.handleSignals = true});
    Writer writer(controller, directory);
    if (underSteward)
        return Steward::exec(controller);

    QObject::connect(&controller, &Steward::Controller::stopped, qApp, &QCoreApplication::quit);
    return controller.start() ? EXIT_FAILURE : QCoreApplication::exec();
}

} // namespace

int main(int argc, char *argv[])
{
    Testing::stopIgnoringEndSignals();

    const QCoreApplication application(argc, argv);
    const QStringList arguments = QCoreApplication::arguments();
    const int code = run(QDir(arguments.value(1)), arguments.value(2) == "steward");
    QThread::msleep(100); // Saves its settings, say. A repeated signal can come now.
    say("main returns");
    return code;
}
