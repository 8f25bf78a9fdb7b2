#pragma once

#include "sharedstate.h"

#include <Steward/Process>

#ifdef Q_OS_WIN
#include "winebreaks.h"
#endif

namespace Testing {

/// Runs helperprogram, and keeps the lines that it prints.
struct Helper
{
    Steward::Process process(const QStringList &arguments,
                             const std::function<void(QProcess &)> &configure = {}) const
    {
        const auto read = [lines = lines, configure](QProcess &process) {
            QObject::connect(&process, &QProcess::readyReadStandardOutput, [&process, lines] {
                while (process.canReadLine())
                    lines.add(QString::fromUtf8(process.readLine()).chopped(1));
            });
            if (configure)
                configure(process);
        };
        return {HELPER_PROGRAM, arguments, read};
    }

    Steward::Service service(const QStringList &arguments,
                             const std::function<void(QProcess &)> &configure = {}) const
    {
        return Steward::processService("helper", process(arguments, configure));
    }

    bool hasPrinted(int count) const { return lines.entries().size() >= count; }
    qint64 pid(int line = 0) const { return lines.entries().value(line).toLongLong(); }

    Log lines;
};

} // namespace Testing
