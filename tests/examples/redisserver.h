#pragma once

#include "services/redis.h"
#include "testing.h"

#include <QProcess>
#include <QStandardPaths>
#include <QTcpServer>
#include <QTemporaryDir>

#ifdef Q_OS_LINUX
#include <csignal>
#include <sys/prctl.h>
#endif

namespace Testing {

/// A real Redis server on a free loopback port. What it has confirmed survives a kill.
class RedisServer
{
public:
    RedisServer()
    {
        // Debian's redis-tools has the server under another name, and a link gives it the right
        // one.
        m_program = QStandardPaths::findExecutable("redis-server");
        if (m_program.isEmpty()) {
            m_program = m_directory.filePath("redis-server");
            QVERIFY2(QFile::link(QStandardPaths::findExecutable("redis-check-rdb"), m_program),
                     "This test needs Redis on the PATH. On Debian, install redis-tools.");
        }
#ifdef Q_OS_LINUX
        // A test that crashes leaves no server behind.
        m_process.setChildProcessModifier([] { prctl(PR_SET_PDEATHSIG, SIGKILL); });
#endif
        // Another test may take the port before the server does.
        for (int attempt = 0; attempt < 5 && m_process.state() != QProcess::Running; ++attempt) {
            m_port = freePort();
            start();
        }
        QVERIFY2(m_process.state() == QProcess::Running, m_log.constData());
    }

    ~RedisServer()
    {
        kill();
    }
    Q_DISABLE_COPY_MOVE(RedisServer)

    ServerSettings settings() const
    {
        return {"127.0.0.1", m_port, Password};
    }

    /// Returns whether it listens.
    bool start()
    {
        m_log.clear();
        m_process.setProcessChannelMode(QProcess::MergedChannels);
        m_process.start(m_program, {"--bind", "127.0.0.1", "--port", QString::number(m_port),
                                    "--requirepass", Password, "--dir", m_directory.path(),
                                    "--save", "", "--appendonly", "yes", "--appendfsync", "no"});
        while (m_process.waitForReadyRead(int(Patience.count()))) {
            m_log += m_process.readAll();
            if (m_log.contains("Ready to accept connections"))
                return true;
        }
        kill();
        return false;
    }

    void kill()
    {
        m_process.kill();
        m_process.waitForFinished();
    }

    QVariant command(const QStringList &words) const
    {
        Redis redis;
        const Error error = redis.open(settings());
        const Result<QVariant> reply = error ? Result<QVariant>{error} : redis.command(words);
        if (reply.error)
            qWarning() << "The test's own command failed:" << reply.error;
        return reply.value.value_or(QVariant());
    }

    /// Adds \a count samples in one step.
    void produce(int count) const
    {
        const QString script =
            "for i = 1, ARGV[1] do "
            "redis.call('XADD', 'samples', '*', 'sensor', 'temperature', 'value', i) end";
        command({"EVAL", script, "0", QString::number(count)});
    }

    /// The id of every sample, in order.
    QStringList ids() const
    {
        QStringList ids;
        const QVariantList entries = command({"XRANGE", "samples", "-", "+"}).toList();
        for (const QVariant &entry : entries)
            ids.append(entry.toList().value(0).toString());
        return ids;
    }

    /// How many samples the logger has read and not acknowledged.
    int pending() const
    {
        return command({"XPENDING", "samples", "loggers"}).toList().value(0, -1).toInt();
    }

    static constexpr char Password[] = "open sesame %s";

private:
    static quint16 freePort()
    {
        QTcpServer probe;
        probe.listen(QHostAddress::LocalHost);
        return probe.serverPort();
    }

    QTemporaryDir m_directory;
    QString m_program;
    quint16 m_port = 0;
    QByteArray m_log;
    QProcess m_process;
};

} // namespace Testing
