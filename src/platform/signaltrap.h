#pragma once

#include <Steward/error.h>

#include <array>
#include <atomic>
#include <chrono>
#include <functional>
#include <memory>

namespace Steward::Platform {

// Takes SIGINT, SIGTERM and, unless it is being ignored, SIGHUP, for one owner at a time.
//
// The first signal is reported. Later ones change nothing, because one request often arrives twice:
// `timeout` signals its child and then the whole group. The exception is a SIGINT that comes half a
// second or more after the first signal. That is a person who will not wait, and it ends the
// process.
class SignalTrap
{
public:
    SignalTrap();
    ~SignalTrap();
    Q_DISABLE_COPY_MOVE(SignalTrap)

    // Also ignores SIGPIPE from now on, if it had its default action.
    Error take();
    // Calls `caught` on the thread of `parent`, which must be deleted before this trap. Does
    // nothing unless the signals were taken.
    void watch(QObject *parent, std::function<void(int signalNumber)> caught) const;
    // Puts the old handlers back. A signal that had its default action gets it back only half a
    // second after the first signal, so that a repeat cannot kill a process that stopped quickly.
    void release();

private:
    using Instant = std::chrono::steady_clock::time_point;

    struct OldActions;

    static void handle(int signalNumber);
    void hear(int signalNumber);

    std::array<int, 2> m_pipe{-1, -1}; // only wakes the watcher
    std::atomic<Instant> m_firstSignalAt{Instant::min()}; // until there is one
    std::atomic<int> m_firstSignal = 0;
    const std::unique_ptr<OldActions> m_oldActions; // of the signals that it holds
};

} // namespace Steward::Platform
