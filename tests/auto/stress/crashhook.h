#pragma once

#include "win32.h"

#ifndef Q_OS_WIN
#include <unistd.h>
#endif

#include <array>
#include <csignal>
#include <string_view>

#ifndef Q_OS_WIN
extern "C" [[gnu::weak]] void __sanitizer_set_death_callback(void (*callback)());
#endif

namespace Testing {

/// While it exists, a crash calls a function first, which may use say() and little else.
class CrashHook
{
public:
    explicit CrashHook(void (*lastWords)())
    {
        s_lastWords = lastWords;
        install();
    }
    ~CrashHook() { remove(); }
    Q_DISABLE_COPY_MOVE(CrashHook)

#ifdef Q_OS_WIN
    static void say(std::string_view text)
    {
        DWORD written = 0;
        WriteFile(GetStdHandle(STD_ERROR_HANDLE), text.data(), DWORD(text.size()), &written,
                  nullptr);
    }

private:
    static void install()
    {
        s_oldFilter = SetUnhandledExceptionFilter(crashed);
        s_oldAbortHandler = std::signal(SIGABRT, [](int) { s_lastWords(); });
        s_oldMessageHandler = qInstallMessageHandler(hear);
    }

    static void remove()
    {
        qInstallMessageHandler(s_oldMessageHandler);
        std::signal(SIGABRT, s_oldAbortHandler);
        SetUnhandledExceptionFilter(s_oldFilter);
    }

    static LONG WINAPI crashed(EXCEPTION_POINTERS *exception)
    {
        s_lastWords();
        return s_oldFilter ? s_oldFilter(exception) : EXCEPTION_CONTINUE_SEARCH;
    }

    // qFatal() ends the process in a way that no handler sees.
    static void hear(QtMsgType type, const QMessageLogContext &context, const QString &message)
    {
        if (type == QtFatalMsg)
            s_lastWords();
        s_oldMessageHandler(type, context, message);
    }

    static inline LPTOP_LEVEL_EXCEPTION_FILTER s_oldFilter = nullptr;
    static inline void (*s_oldAbortHandler)(int) = nullptr;
    static inline QtMessageHandler s_oldMessageHandler = nullptr;
#else
    static void say(std::string_view text)
    {
        [[maybe_unused]] const auto written = write(STDERR_FILENO, text.data(), text.size());
    }

private:
    static constexpr std::array FatalSignals{SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT};

    static void install()
    {
        struct sigaction action = {};
        action.sa_handler = crashed;
        for (const int number : FatalSignals)
            sigaction(number, &action, &s_oldActions.at(number));
        if (__sanitizer_set_death_callback)
            __sanitizer_set_death_callback(s_lastWords);
    }

    static void remove()
    {
        for (const int number : FatalSignals)
            sigaction(number, &s_oldActions.at(number), nullptr);
        if (__sanitizer_set_death_callback)
            __sanitizer_set_death_callback(nullptr);
    }

    static void crashed(int number)
    {
        s_lastWords();
        sigaction(number, &s_oldActions[number], nullptr);
        std::raise(number);
    }

    static inline std::array<struct sigaction, NSIG> s_oldActions{};
#endif

    static inline void (*s_lastWords)() = nullptr;
};

} // namespace Testing
