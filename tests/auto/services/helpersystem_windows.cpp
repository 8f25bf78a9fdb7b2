#include "helpersystem.h"

#include <windows.h>

#include <fcntl.h>
#include <io.h>
#include <shellapi.h>

#include <cstdlib>
#include <filesystem>
#include <iostream>

namespace System {

namespace {

const HANDLE requested = CreateEventW(nullptr, TRUE, FALSE, nullptr);

BOOL WINAPI noteRequest(DWORD)
{
    return SetEvent(requested);
}

// One line on what the program was started with. The arguments are events of its host's.
void describeStart(const Arguments &arguments)
{
    for (std::size_t i = 1; i < arguments.size(); ++i)
        SetEvent(ULongToHandle(std::stoul(arguments[i]))); // if it has inherited that
    BOOL isInJob = FALSE;
    IsProcessInJob(GetCurrentProcess(), nullptr, &isInJob);
    DWORD process = 0;
    std::cout << (isInJob ? "in a job, " : "in no job, ")
              << (IsWindowVisible(GetConsoleWindow()) ? "a console window, "
                                                      : "no console window, ")
              << GetConsoleProcessList(&process, 1) << " on its console" << std::endl;
}

// As a GUI program, which has no console and opens its window when it has started up.
void runWindow(DWORD delay)
{
    FreeConsole();
    std::cout << processId() << std::endl;
    Sleep(delay);
    const HWND window = CreateWindowW(L"STATIC", L"", WS_OVERLAPPED, 0, 0, 1, 1, nullptr, nullptr,
                                      nullptr, nullptr);
    for (MSG message{}; IsWindow(window) && GetMessageW(&message, nullptr, 0, 0) > 0;)
        DispatchMessageW(&message);
    std::cout << "closed" << std::endl;
    std::exit(0);
}

bool startWith(DWORD flags, const Arguments &arguments)
{
    std::string command = "helperprogram";
    for (const std::string &argument : arguments)
        command += " \"" + argument + '"';
    char path[MAX_PATH];
    GetModuleFileNameA(nullptr, path, MAX_PATH);
    STARTUPINFOA startup{};
    GetStartupInfoA(&startup);
    startup.hStdInput = nullptr; // using it would end a read of this process's
    PROCESS_INFORMATION started{};
    return CreateProcessA(path, command.data(), nullptr, nullptr, TRUE, flags, nullptr, nullptr,
                          &startup, &started);
}

} // namespace

Arguments begin(int, char *[])
{
    for (const int stream : {0, 1, 2})
        _setmode(stream, _O_BINARY);
    SetConsoleCtrlHandler(nullptr, FALSE); // Wine would ignore Ctrl+Break along with Ctrl+C
    SetErrorMode(SEM_NOGPFAULTERRORBOX);
    int count = 0;
    wchar_t **const words = CommandLineToArgvW(GetCommandLineW(), &count);
    Arguments arguments;
    for (int i = 1; i < count; ++i) {
        const std::u8string word = std::filesystem::path(words[i]).u8string();
        arguments.emplace_back(word.begin(), word.end());
    }
    return arguments;
}

long processId()
{
    return long(GetCurrentProcessId());
}

void startAnother(const Arguments &arguments)
{
    startWith(0, arguments);
}

void holdRequestToEnd(int)
{
    SetConsoleCtrlHandler(noteRequest, TRUE);
}

void awaitRequestToEnd()
{
    WaitForSingleObject(requested, INFINITE);
}

void crash()
{
    SetUnhandledExceptionFilter(nullptr); // the C runtime's, which would make it an exit
    RaiseException(EXCEPTION_ACCESS_VIOLATION, EXCEPTION_NONCONTINUABLE, 0, nullptr);
    std::abort();
}

bool perform(const Arguments &arguments)
{
    if (arguments[0] == "window")
        runWindow(std::stoul(arguments[1]));
    std::cout << processId() << std::endl;
    if (arguments[0] == "describe")
        describeStart(arguments);
    if (arguments[0] == "as Qt does")
        startWith(CREATE_NO_WINDOW, {"as grandchild", "slow", arguments[1]});
    if (arguments[0] == "break away") {
        const bool isStarted = startWith(CREATE_BREAKAWAY_FROM_JOB, {"exit", "0"});
        std::cout << (isStarted ? "started" : "error " + std::to_string(GetLastError()))
                  << std::endl;
    }
    return true;
}

} // namespace System
