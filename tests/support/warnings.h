#pragma once

// Fails a test for a warning that it did not declare. Qt Test's own ignoreMessage() and
// failOnWarning() are not safe against messages from other threads in Qt 6.4.

#include "sharedstate.h"

#include <QRegularExpression>
#include <QTest>

namespace Testing {

/// Call watch() from `init()` and verify() from `cleanup()`.
/// Patterns are regular expressions, matched against "category: message".
class Warnings
{
public:
    static void watch()
    {
        const std::lock_guard lock(state().mutex);
        state().seen.clear();
        state().infos.clear();
        state().expected.clear();
        // An abandoned run of an earlier test may return at any time.
        state().allowed = {about("after it was abandoned")};
        // A test that blocks its thread on a busy machine is a slow receiver.
        state().allowed.append(about("is heard late"));
        // Any test of health or of a timeout causes these. tst_hangs tests them.
        state().allowed << about(" is unhealthy: ") << about(" is stuck: ");
        state().previous = qInstallMessageHandler(handle);
    }

    /// Declares a warning that may come.
    static void allow(const QString &pattern) { state().allowed.append(pattern); }

    /// Declares a warning that must come at least once.
    static void expect(const QString &pattern)
    {
        allow(pattern);
        state().expected.append(pattern);
    }

    /// The pattern for Steward's warnings that mention \a text, such as a service's name.
    static QString about(const QString &text)
    {
        return R"((?s)^steward\.\w+: .*)" + QRegularExpression::escape(text);
    }

    static void expectAbout(const QString &text) { expect(about(text)); }
    static void allowAbout(const QString &text) { allow(about(text)); }

    static int count(const QString &pattern)
    {
        return int(seen().filter(QRegularExpression(pattern)).size());
    }

    /// The same for messages of the level info, which need no declaring.
    static int countInfo(const QString &pattern)
    {
        return int(seen(&State::infos).filter(QRegularExpression(pattern)).size());
    }

    static void verify()
    {
        qInstallMessageHandler(state().previous);
        QStringList unexpected = seen();
        for (const QString &pattern : std::as_const(state().allowed)) {
            const QRegularExpression expression(pattern);
            unexpected.removeIf([&](const QString &line) { return line.contains(expression); });
        }
        QVERIFY2(unexpected.isEmpty(), qPrintable("Unexpected: " + unexpected.join('\n')));
        for (const QString &pattern : std::as_const(state().expected))
            QVERIFY2(count(pattern) > 0, qPrintable("No warning matched " + pattern));
    }

private:
    struct State
    {
        std::mutex mutex; // Guards all but the patterns, which belong to the test's thread.
        std::vector<std::string> seen;
        std::vector<std::string> infos;
        QtMessageHandler previous = nullptr;
        QStringList expected;
        QStringList allowed;
    };

    // Never destroyed, because an abandoned thread may log while the process exits.
    static State &state()
    {
        static auto *const instance = new State;
        return *instance;
    }

    static QStringList seen(std::vector<std::string> State::*which = &State::seen)
    {
        const std::lock_guard lock(state().mutex);
        QStringList lines;
        for (const std::string &line : state().*which)
            lines.append(QString::fromStdString(line));
        return lines;
    }

    static void handle(QtMsgType type, const QMessageLogContext &context, const QString &message)
    {
        std::unique_lock lock(state().mutex);
        if (type == QtWarningMsg || type == QtCriticalMsg) {
            state().seen.push_back((QString(context.category) + ": " + message).toStdString());
            return;
        }
        if (type == QtInfoMsg)
            state().infos.push_back(message.toStdString());
        const QtMessageHandler previous = state().previous;
        lock.unlock();
        previous(type, context, message);
    }
};

} // namespace Testing
