#pragma once

// How the system asks a program to end, or pauses it: by signals, or on Windows by console events.

#include "processes.h"

#include <QProcess>

#include <array>
#include <bit>
#include <csignal>

#ifdef Q_OS_WIN
#include "consoleevents.h"
#endif

namespace Testing {

struct EndSignal
{
    int number = 0;
    const char *name = "";
    bool canRepeat = true;
};

#ifdef Q_OS_WIN

inline constexpr std::array EndSignals{EndSignal{CTRL_C_EVENT, "Ctrl+C"},
                                       EndSignal{CTRL_BREAK_EVENT, "Ctrl+Break"},
                                       EndSignal{CTRL_CLOSE_EVENT, "the console closes", false}};

inline void stopIgnoringEndSignals()
{
    SetConsoleCtrlHandler(nullptr, FALSE);
}

class Signaller
{
public:
    explicit Signaller(const QProcess &process) : m_process(process) { }
    ~Signaller() { forgetDelivery(); }
    Q_DISABLE_COPY_MOVE(Signaller)

    void send(EndSignal signal)
    {
        forgetDelivery();
        withProcess([&](HANDLE process) {
            m_delivery =
                startConsoleEvent(process, signal.number, m_isPaused ? CREATE_SUSPENDED : 0);
        });
    }

    bool hasPendingSignal() const
    {
        return m_delivery && WaitForSingleObject(m_delivery, 0) == WAIT_TIMEOUT;
    }

    void pause() { setPaused(true); }
    void resume() { setPaused(false); }
    bool isPaused() const { return m_isPaused; }

private:
    template <class Function>
    static Function exported(const wchar_t *module, const char *name)
    {
        const FARPROC function = GetProcAddress(GetModuleHandleW(module), name);
        if (!function)
            qFatal("This system has no %s", name);
        return std::bit_cast<Function>(function);
    }

    template <class Action>
    void withProcess(Action action) const
    {
        if (const HANDLE process =
                OpenProcess(PROCESS_ALL_ACCESS, FALSE, DWORD(m_process.processId()))) {
            action(process);
            CloseHandle(process);
        }
    }

    // What Resource Monitor's "Suspend process" calls.
    void setPaused(bool paused)
    {
        m_isPaused = paused;
        withProcess(exported<LONG(WINAPI *)(HANDLE)>(L"ntdll.dll", paused ? "NtSuspendProcess"
                                                                          : "NtResumeProcess"));
    }

    void forgetDelivery()
    {
        if (m_delivery)
            CloseHandle(std::exchange(m_delivery, nullptr));
    }

    const QProcess &m_process;
    HANDLE m_delivery = nullptr; // the thread that runs the handlers for the latest event
    bool m_isPaused = false;
};

#else

inline constexpr std::array EndSignals{EndSignal{SIGINT, "SIGINT"}, EndSignal{SIGTERM, "SIGTERM"},
                                       EndSignal{SIGHUP, "SIGHUP"}};

/// Whatever started the tests may have had some of them ignored.
inline void stopIgnoringEndSignals()
{
    for (const EndSignal &signal : EndSignals)
        std::signal(signal.number, SIG_DFL);
}

/// Acts on a process while it runs. A paused process hears a signal once it is resumed.
class Signaller
{
public:
    explicit Signaller(const QProcess &process) : m_process(process) { }

    void send(EndSignal signal) const { deliver(signal.number); }
    bool hasPendingSignal() const { return status("ShdPnd").toULongLong(nullptr, 16) != 0; }

    void pause() const { deliver(SIGSTOP); }
    void resume() const { deliver(SIGCONT); }
    bool isPaused() const { return status("State").startsWith('T'); }

private:
    void deliver(int number) const
    {
        if (const qint64 id = m_process.processId(); id > 0)
            kill(pid_t(id), number);
    }

    QByteArray status(const QByteArray &field) const
    {
        return statusOf(QByteArray::number(m_process.processId()), field);
    }

    const QProcess &m_process;
};

#endif

} // namespace Testing
