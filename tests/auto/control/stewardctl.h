#pragma once

#include "waiting.h"

#include <QProcess>
#include <QRegularExpression>

namespace Testing {

/// One run of stewardctl. Waiting for it delivers no events, so the test's GUI is frozen meanwhile.
class Stewardctl
{
public:
    explicit Stewardctl(const QStringList &arguments, const QString &socket = {})
    {
        QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
        environment.insert("STEWARD_SOCKET", socket);
        environment.insert("LC_ALL", "C.UTF-8");
        m_process.setProcessEnvironment(environment);
        m_process.start(STEWARDCTL, arguments);
    }

    ~Stewardctl()
    {
        m_process.kill();
        m_process.waitForFinished();
    }

    Q_DISABLE_COPY_MOVE(Stewardctl)

    /// Waits for the end. Gives -1 if it does not come, or if a signal caused it.
    int exitCode()
    {
        m_process.waitForFinished(int(2 * Patience.count()));
        const bool exited = m_process.state() == QProcess::NotRunning
                            && m_process.exitStatus() == QProcess::NormalExit;
        return exited ? m_process.exitCode() : -1;
    }

    /// Waits for the end, and gives the output, the errors and "exit N", with no dates or padding.
    QString result()
    {
        const int code = exitCode();
        static const QRegularExpression dates(R"((?m)^\d{4}-\S+ \S+  )");
        static const QRegularExpression padding(R"((?<=\S) {2,})");
        static const QRegularExpression waiting("stewardctl: waiting; .*\n"); // on a busy machine
        return output().remove(dates).replace(padding, " ") + errors().remove(waiting) + "exit "
               + QString::number(code);
    }

    QString output()
    {
        m_process.waitForReadyRead(0);
        return QString::fromUtf8(m_output += m_process.readAllStandardOutput());
    }

    QString errors()
    {
        m_process.waitForReadyRead(0);
        return QString::fromUtf8(m_errors += m_process.readAllStandardError());
    }

private:
    QProcess m_process;
    QByteArray m_output;
    QByteArray m_errors;
};

} // namespace Testing

#define VERIFY_MATCH(text, pattern)                                                                \
    do {                                                                                           \
        const QString matched = (text);                                                            \
        QVERIFY2(matched.contains(QRegularExpression(pattern)), qPrintable(matched));              \
    } while (false)
