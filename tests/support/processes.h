#pragma once

#include "win32.h"

#include <QFile>

namespace Testing {

/// One field of /proc/<process>/status, such as "State". It is empty on other systems than Linux.
inline QByteArray statusOf(const QByteArray &process, const QByteArray &field)
{
    QFile file("/proc/" + process + "/status");
    const QByteArray text = file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
    for (const QByteArray &line : text.split('\n')) {
        if (line.startsWith(field + ':'))
            return line.mid(field.size() + 1).trimmed();
    }
    return {};
}

/// Whether the process exists, and is not a zombie.
inline bool isAlive(qint64 process)
{
#ifdef Q_OS_WIN
    const HANDLE handle = OpenProcess(SYNCHRONIZE, FALSE, DWORD(process));
    if (!handle)
        return false;
    const bool isRunning = WaitForSingleObject(handle, 0) == WAIT_TIMEOUT;
    CloseHandle(handle);
    return isRunning;
#else
    const QByteArray state = statusOf(QByteArray::number(process), "State");
    return !state.isEmpty() && !state.startsWith('Z');
#endif
}

} // namespace Testing
