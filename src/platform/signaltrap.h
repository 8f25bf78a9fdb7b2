#pragma once

#include <Steward/error.h>

#include <csignal>

#include <array>
#include <functional>

namespace Steward::Platform {

// Takes SIGINT and SIGTERM, for one owner at a time. The first to arrive is reported, and the
// second ends the process as the default action would.
class SignalTrap
{
public:
    SignalTrap() = default;
    ~SignalTrap();
    Q_DISABLE_COPY_MOVE(SignalTrap)

    Error take();
    // Calls `caught` on the thread of `parent`, which must be deleted before this trap. Does
    // nothing unless the signals were taken.
    void watch(QObject *parent, std::function<void(int signalNumber)> caught) const;
    // Puts the old handlers back.
    void release();

private:
    std::array<int, 2> m_pipe{-1, -1};
    std::array<struct sigaction, 2> m_oldActions{};
    bool m_taken = false;
};

} // namespace Steward::Platform
