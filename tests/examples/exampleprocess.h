#pragma once

#include "waiting.h"

#include <QDir>
#include <QProcess>
#include <QRegularExpression>
#include <QTemporaryDir>

#include <csignal>

/// An example program, offscreen, with a current and a temporary directory of its own.
class ExampleProcess
{
public:
    explicit ExampleProcess(const QStringList &arguments)
    {
        QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
        environment.insert("QT_QPA_PLATFORM", "offscreen");
        environment.insert("QT_QUICK_BACKEND", "software");
        environment.insert("QT_FORCE_STDERR_LOGGING", "1");
        environment.insert("QT_MESSAGE_PATTERN", "%{type} %{category}: %{message}");
        environment.insert("QML_DISABLE_DISK_CACHE", "1");
        environment.insert("LC_ALL", "C.UTF-8");
        environment.insert("TMPDIR", m_temporary.path());
        environment.insert("TMP", m_temporary.path()); // Windows
        environment.insert("XDG_RUNTIME_DIR", m_runtime.path());
        m_process.setProcessEnvironment(environment);
        m_process.setWorkingDirectory(m_current.path());
        m_process.start(EXAMPLE_PROGRAM, arguments);
    }

    ~ExampleProcess()
    {
        m_process.kill();
        m_process.waitForFinished();
    }

    Q_DISABLE_COPY_MOVE(ExampleProcess)

#ifdef Q_OS_UNIX
    void send(int signalNumber) const
    {
        if (const auto id = pid_t(m_process.processId()); id > 0)
            ::kill(id, signalNumber);
    }
#endif

    /// Waits for the end. Gives -1 if it does not come, or if a signal caused it.
    int exitCode()
    {
        m_process.waitForFinished(60'000);
        const bool exited = m_process.state() == QProcess::NotRunning
                            && m_process.exitStatus() == QProcess::NormalExit;
        return exited ? m_process.exitCode() : -1;
    }

    QString output()
    {
        return m_output += QString::fromUtf8(m_process.readAllStandardOutput());
    }
    QString errors()
    {
        return m_errors += QString::fromUtf8(m_process.readAllStandardError());
    }

    /// The states printed for a service so far, such as "Starting Running".
    QString transitions(const QString &name)
    {
        return captures(R"((?m)^\S+ )" + name + R"(: (\w+))").join(' ');
    }

    /// The standard error, less Steward's notes and its warnings about \a failingService.
    QString complaints(const QString &failingService = {})
    {
        QString expected = R"(^info steward\.)";
        if (!failingService.isEmpty())
            expected += R"(|^warning steward\.\w+: .*)" + failingService;
        const QRegularExpression pattern(expected);
        // A busy machine can hold the kiosk's window up for long enough to count as a hang, and as
        // a slow receiver if a signal is on its way to it.
        static const QRegularExpression slowWindow(
            R"((?m)^warning steward\.\w+: ("gui" is (unhealthy|hung)|"\w+" is heard late))"
            R"(.*\n(    .*\n)*)");
        QStringList lines = errors().remove(slowWindow).split('\n', Qt::SkipEmptyParts);
        lines.removeIf([&](const QString &line) { return line.contains(pattern); });
        return lines.join('\n');
    }

    QString filePath(const QString &name) const
    {
        return m_current.filePath(name);
    }

    /// Whatever lies in its two directories.
    QStringList files() const
    {
        const auto all = QDir::AllEntries | QDir::Hidden | QDir::System | QDir::NoDotAndDotDot;
        return QDir(m_current.path()).entryList(all) + QDir(m_temporary.path()).entryList(all);
    }

    /// What the first group of \a pattern matches, each time, in the output so far.
    QStringList captures(const QString &pattern)
    {
        QStringList found;
        for (auto matches = QRegularExpression(pattern).globalMatch(output()); matches.hasNext();)
            found.append(matches.next().captured(1));
        return found;
    }

private:
    QTemporaryDir m_current;
    QTemporaryDir m_temporary;
    QTemporaryDir m_runtime;
    QString m_output;
    QString m_errors;
    QProcess m_process;
};
