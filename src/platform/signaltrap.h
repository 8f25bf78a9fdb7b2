#pragma once

#include <Steward/error.h>

#include <chrono>
#include <functional>
#include <memory>

namespace Steward::Platform {

// Takes the system's requests to end this process: SIGINT, SIGTERM and SIGHUP on Unix, and the
// console's events on Windows. Only one trap at a time may hold them.
//
// The first request is reported. Later ones change nothing, because one often arrives twice:
// `timeout` signals its child and then the whole group. The exception is a Ctrl+C that comes after
// RepeatWindow. That is a person who will not wait, and it ends the process.
class SignalTrap
{
public:
    // For this long after the first request, another is taken for a repeat of it.
    static constexpr std::chrono::milliseconds RepeatWindow{500};

    // How long a shutdown may take after that request, before the system kills the process.
    static Duration timeAfter(int signalNumber);

    SignalTrap();
    ~SignalTrap();
    Q_DISABLE_COPY_MOVE(SignalTrap)

    // Gives the system's reason if it fails. On Unix this also ignores SIGPIPE from now on, if that
    // had its default action.
    Error take();
    // Calls `caught` on the thread of `parent`, which must be deleted before this trap. Does
    // nothing unless the requests were taken.
    void watch(QObject *parent, std::function<void(int signalNumber)> caught) const;
    // Leaves the requests to whatever handled them before. A repeat still cannot kill a process
    // that stopped quickly.
    void release();

private:
    struct Private;
    const std::unique_ptr<Private> d;
};

} // namespace Steward::Platform
