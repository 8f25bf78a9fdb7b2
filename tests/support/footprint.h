#pragma once

// What this process holds of the system's. For its memory, see memory.h.

#include "processes.h"

#include <QDir>
#include <QThread>

#ifdef Q_OS_WIN
#include <tlhelp32.h>
#endif

namespace Testing {

#ifdef Q_OS_WIN

inline int threadCount()
{
    const HANDLE snapshot = CreateToolhelp32Snapshot(TH32CS_SNAPTHREAD, 0);
    THREADENTRY32 thread{};
    thread.dwSize = sizeof thread;
    int count = 0;
    for (BOOL has = Thread32First(snapshot, &thread); has; has = Thread32Next(snapshot, &thread))
        count += int(thread.th32OwnerProcessID == GetCurrentProcessId());
    CloseHandle(snapshot);
    return count;
}

inline int kernelHandleCount()
{
    DWORD count = 0;
    if (GetProcessHandleCount(GetCurrentProcess(), &count) && count > 0)
        return int(count);
    // Wine says 0. Its handles are the lowest free multiples of four, so each can be tried.
    constexpr int LongestGap = 256;
    for (int index = 1, last = 0; index < last + LongestGap; ++index) {
        if (DWORD flags = 0; GetHandleInformation(IntToPtr(index * 4), &flags)) {
            last = index;
            ++count;
        }
    }
    return int(count);
}

/// Each event loop has one.
inline int messageWindowCount()
{
    int count = 0;
    HWND window = nullptr;
    while (const HWND next = FindWindowExW(HWND_MESSAGE, window, nullptr, nullptr)) {
        window = next;
        DWORD owner = 0;
        GetWindowThreadProcessId(window, &owner);
        count += int(owner == GetCurrentProcessId());
    }
    // The list has every program's, and breaks off at one that is destroyed meanwhile.
    return !window || IsWindow(window) ? count : messageWindowCount();
}

inline int handleCount()
{
    return kernelHandleCount() + messageWindowCount();
}

inline constexpr int HandlesOfAThread = 4;
inline constexpr int HandlesOfLocks = 16;

#else

inline int threadCount()
{
    return statusOf("self", "Threads").toInt();
}

/// File descriptors, or on Windows the handles of kernel objects and of event loops' windows.
inline int handleCount()
{
    return int(QDir("/proc/self/fd").entryList(QDir::AllEntries | QDir::System).size());
}

/// What a thread without an event loop adds to handleCount().
inline constexpr int HandlesOfAThread = 0;
/// How far the count may rise before it levels off. With MinGW, a mutex gets a handle when it is
/// first waited for.
inline constexpr int HandlesOfLocks = 0;

#endif

/// Waits until the count has stopped changing, as it does while Qt Test's own thread starts.
inline int steadyHandleCount()
{
    int count = handleCount();
    for (int before = -1; count != before; before = std::exchange(count, handleCount()))
        QThread::msleep(50);
    return count;
}

} // namespace Testing
