#pragma once

#include "win32.h"

#include <QSocketNotifier>
#include <QTimer>

#ifndef Q_OS_WIN
#include <unistd.h>
#endif

#include <functional>

namespace Testing {

/// Calls a function from the event loop whenever standard input, a pipe, has data or has ended.
class InputWatch
{
public:
    /// Empty at the end. It reads no further than the line, so that the next is announced too.
    static QByteArray readLine()
    {
        QByteArray line;
        for (char byte = 0; byte != '\n' && readByte(byte);)
            line += byte;
        return line;
    }

#ifdef Q_OS_WIN
    // Nothing can wait for an anonymous pipe together with other events.
    explicit InputWatch(const std::function<void()> &readable)
    {
        m_timer.callOnTimeout(&m_timer, [readable] {
            DWORD waiting = 0;
            if (!PeekNamedPipe(input(), nullptr, 0, nullptr, &waiting, nullptr) || waiting > 0)
                readable();
        });
        m_timer.start(10);
    }

    void stop()
    {
        m_timer.stop();
    }

private:
    static HANDLE input()
    {
        return GetStdHandle(STD_INPUT_HANDLE);
    }

    static bool readByte(char &byte)
    {
        DWORD count = 0;
        return ReadFile(input(), &byte, 1, &count, nullptr) && count == 1;
    }

    QTimer m_timer;
#else
    explicit InputWatch(const std::function<void()> &readable)
    {
        QObject::connect(&m_notifier, &QSocketNotifier::activated, &m_notifier, readable);
    }

    void stop()
    {
        m_notifier.setEnabled(false);
    }

private:
    static bool readByte(char &byte)
    {
        return read(STDIN_FILENO, &byte, 1) == 1;
    }

    QSocketNotifier m_notifier{STDIN_FILENO, QSocketNotifier::Read};
#endif
};

} // namespace Testing
