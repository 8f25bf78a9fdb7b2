#pragma once

#include <QFile>

namespace Testing {

/// One field of /proc/<process>/status, such as "State".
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
    const QByteArray state = statusOf(QByteArray::number(process), "State");
    return !state.isEmpty() && !state.startsWith('Z');
}

} // namespace Testing
