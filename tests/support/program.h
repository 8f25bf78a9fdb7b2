#pragma once

#include "testing.h"

#include <QProcess>

namespace Testing {

/// What a busy machine may add to an ending. A program that sits out a budget takes longer.
inline constexpr auto Slack = 2500ms;

/// One run of a program that tells its story.
class Program
{
public:
    Program(const QString &path, const QStringList &arguments)
    {
        QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
        environment.insert("QT_MESSAGE_PATTERN", "%{category}: %{message}");
        environment.insert("QT_FORCE_STDERR_LOGGING", "1");
        environment.insert("LC_ALL", "C.UTF-8");
        m_process.setProcessEnvironment(environment);
        m_process.start(path, arguments);
    }

    /// Waits until the program has said "ready" \a times times.
    bool isReady(int times = 1)
    {
        return eventually([&] { return output().count("ready") >= times; });
    }

    qint64 id() const { return m_process.processId(); }
    void writeLine() { m_process.write("\n"); }

    /// Waits for the end, which is \a due from now, and gives the output and then "exit N" or
    /// "killed by N". A program that is late gives "still running".
    QString finish(std::chrono::milliseconds due = 0ms)
    {
        if (m_process.state() != QProcess::NotRunning
            && !m_process.waitForFinished(int((due + Slack).count())))
            return output() + "still running";
        // The program's warnings, and any sanitizer's report, are judged like the test's own.
        for (const QByteArray &line : m_process.readAllStandardError().split('\n')) {
            if (!line.isEmpty())
                qWarning("%s", line.trimmed().constData());
        }
        const bool exited = m_process.exitStatus() == QProcess::NormalExit;
        return output() + (exited ? "exit " : "killed by ") + QString::number(m_process.exitCode());
    }

private:
    QString output()
    {
        m_output += m_process.readAllStandardOutput();
        return QString::fromUtf8(m_output).remove('\r').replace('\n', "; ");
    }

    QProcess m_process;
    QByteArray m_output;
};

} // namespace Testing
