// Does one kind of work with a Worker in a child process, or with the same behind Qt Remote
// Objects, and prints the microseconds for each piece. The arguments are the work and the side.

#include "measure.h"
#include "rep_remotetally_merged.h"

#include <Steward/Isolated>

#include <QCoreApplication>
#include <QProcess>
#include <QRemoteObjectHost>
#include <QTemporaryDir>

#include <csignal>
#include <cstdio>

using namespace Steward;
using namespace std::chrono_literals;

class IsolatedTally : public Worker
{
    Q_OBJECT

public:
    int next() { return ++m_count; }
    qint64 measure(const QByteArray &bytes) const { return bytes.size(); }
    void count(int times)
    {
        for (int i = 1; i <= times; ++i)
            Q_EMIT counted(i);
    }
    void crash() { std::raise(SIGKILL); }

Q_SIGNALS:
    void counted(int number);

private:
    int m_count = 0;
};

namespace {

class TallySource : public RemoteTallySimpleSource
{
public:
    int next() override { return ++m_count; }
    qint64 measure(const QByteArray &bytes) override { return bytes.size(); }
    void count(int times) override
    {
        for (int i = 1; i <= times; ++i)
            Q_EMIT counted(i);
    }

private:
    int m_count = 0;
};

using Done = std::function<void()>;

// Each answer arrives through the main thread's event loop.
class OurSide
{
public:
    OurSide()
    {
        Service service = m_tally.service("tally");
        service.restartPolicy = {
            .maxRestarts = RestartPolicy::Unlimited, .initialBackoff = 0ms, .maxBackoff = 0ms};
        require(m_controller.addService(service));
        require(m_controller.start());
        sleepUntilReady(m_controller);
    }

    void next(const Done &done) { call(method<&IsolatedTally::next>(), done); }
    void measure(const QByteArray &bytes, const Done &done)
    {
        call(method<&IsolatedTally::measure>(bytes), done);
    }
    void hear(const Done &done)
    {
        m_tally.connect(&IsolatedTally::counted, qApp, [done](int) { done(); });
    }
    void count(int times) { require(m_tally.post(method<&IsolatedTally::count>(times))); }
    void relaunch(const Done &done)
    {
        require(m_tally.post(method<&IsolatedTally::crash>()));
        next(done);
    }

private:
    void call(const auto &what, const Done &done)
    {
        m_tally.call(what, qApp, [&done](const auto &result) {
            require(result.error);
            done();
        });
    }

    IsolatedHandle<IsolatedTally> m_tally;
    Controller m_controller;
};

class TheirSide
{
public:
    TheirSide()
    {
        const QString address = "local:" + m_folder.filePath("socket");
        m_source.start(QCoreApplication::applicationFilePath(), {"serve", address});
        m_source.waitForReadyRead();
        m_node.connectToNode(QUrl(address));
        m_tally.reset(m_node.acquire<RemoteTallyReplica>());
        if (!m_tally->waitForSource())
            qFatal("The source did not come up");
    }

    ~TheirSide()
    {
        m_source.kill();
        m_source.waitForFinished();
    }

    void next(const Done &done) { watch(m_tally->next(), done); }
    void measure(const QByteArray &bytes, const Done &done)
    {
        watch(m_tally->measure(bytes), done);
    }
    void hear(const Done &done)
    {
        QObject::connect(m_tally.get(), &RemoteTallyReplica::counted, qApp, done);
    }
    void count(int times) { m_tally->count(times); }
    // The least that a restart takes: this executable gets as far as its application object, and
    // ends.
    static void relaunch(const Done &done)
    {
        QProcess::execute(QCoreApplication::applicationFilePath(), {"nothing"});
        QMetaObject::invokeMethod(qApp, done, Qt::QueuedConnection);
    }

private:
    static void watch(const QRemoteObjectPendingCall &call, const Done &done)
    {
        auto *watcher = new QRemoteObjectPendingCallWatcher(call);
        QObject::connect(watcher, &QRemoteObjectPendingCallWatcher::finished, qApp,
                         [watcher, &done] {
                             watcher->deleteLater();
                             done();
                         });
    }

    QTemporaryDir m_folder;
    QProcess m_source;
    QRemoteObjectNode m_node;
    std::unique_ptr<RemoteTallyReplica> m_tally;
};

template <class Side>
double timeOf(const QString &work)
{
    const int pieces = QHash<QString, int>{{"call", 2'000},
                                           {"calls", 50'000},
                                           {"signals", 100'000},
                                           {"large", 8},
                                           {"restart", 20}}[work];
    const int inFlight = work == "calls" ? 5'000 : 1;
    const QByteArray large(16 << 20, 'x');
    Side side;
    int begun = 0;
    int finished = 0;
    QEventLoop loop;
    Done done;
    const auto begin = [&] {
        begun += work == "signals" ? pieces : 1;
        if (work == "signals")
            side.count(pieces);
        else if (work == "large")
            side.measure(large, done);
        else if (work == "restart")
            side.relaunch(done);
        else
            side.next(done);
    };
    done = [&] {
        if (++finished == pieces)
            loop.exit();
        else if (begun < pieces)
            begin();
    };
    side.hear(done);

    const auto round = [&] {
        begun = finished = 0;
        for (int i = 0; i < inFlight; ++i)
            begin();
        loop.exec();
    };
    return warm([&] { return microseconds(round) / pieces; })();
}

} // namespace

int main(int argc, char *argv[])
{
    if (const auto code = serveIsolated<IsolatedTally>(argc, argv))
        return *code;
    const QCoreApplication application(argc, argv);
    const QString work = QCoreApplication::arguments().value(1);
    const QString side = QCoreApplication::arguments().value(2);
    if (work == "serve") {
        TallySource tally;
        QRemoteObjectHost host{QUrl(side)};
        host.enableRemoting(&tally);
        std::puts("listening");
        std::fflush(stdout);
        return QCoreApplication::exec();
    }
    if (work == "nothing")
        return 0;
    QLoggingCategory::setFilterRules("steward.*=false");
    std::printf("%f\n", side == "ours" ? timeOf<OurSide>(work) : timeOf<TheirSide>(work));
}

#include "isolation.moc"
