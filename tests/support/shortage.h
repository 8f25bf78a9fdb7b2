#pragma once

// Ways to leave the whole process without something, for as long as an object exists.

#include <QtGlobal>

#ifdef Q_OS_WIN
#include "importhook.h"

#include <process.h>
#else
#include <fcntl.h>
#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

#endif

#include <algorithm>
#include <cstdint>
#include <vector>

namespace Testing {

#ifdef Q_OS_WIN

/// Takes what each event loop needs: Windows rations windows, menus and timers together.
class EventLoopShortage
{
public:
    static constexpr const char *Resource = "window handles";

    EventLoopShortage()
    {
        while (const HMENU taken = CreateMenu())
            m_taken.push_back(taken);
        for (int left = 0; left < LeftForTimers; ++left) {
            DestroyMenu(m_taken.back());
            m_taken.pop_back();
        }
    }

    ~EventLoopShortage() { std::ranges::for_each(m_taken, DestroyMenu); }
    Q_DISABLE_COPY_MOVE(EventLoopShortage)

private:
    static constexpr int LeftForTimers = 4;
    std::vector<HMENU> m_taken;
};

/// No new QThread or std::thread starts. Only memory limits threads here, so the refusal is staged.
class ThreadShortage
{
    static HANDLE WINAPI refuse(SECURITY_ATTRIBUTES *, SIZE_T, LPTHREAD_START_ROUTINE, void *,
                                DWORD, DWORD *)
    {
        SetLastError(ERROR_NOT_ENOUGH_MEMORY);
        return nullptr;
    }

    ImportHook m_qt{qtCoreModule(), "CreateThread", refuse};
    ImportHook m_runtime{moduleAt(reinterpret_cast<void *>(&_beginthreadex)), "CreateThread",
                         refuse};
};

/// SQLite's writes beyond 16 KiB of a file fail, as on a full disk.
class DiskShortage
{
    static BOOL WINAPI write(HANDLE file, const void *data, DWORD size, DWORD *written,
                             OVERLAPPED *place)
    {
        if (!place || place->Offset + size <= 16 << 10)
            return WriteFile(file, data, size, written, place);
        SetLastError(ERROR_DISK_FULL);
        return FALSE;
    }

    ImportHook m_sqlite{GetModuleHandleW(L"libsqlite3.dll"), "WriteFile", write};
};

#else

/// Takes every descriptor but a few.
class DescriptorShortage
{
public:
    explicit DescriptorShortage(int left = 0)
    {
        getrlimit(RLIMIT_NOFILE, &m_usual);
        const rlimit lowered{std::min<rlim_t>(m_usual.rlim_cur, 256), m_usual.rlim_max};
        setrlimit(RLIMIT_NOFILE, &lowered);
        for (int taken = 0; (taken = open("/dev/null", O_RDONLY | O_CLOEXEC)) != -1;)
            m_taken.push_back(taken);
        for (; left > 0; --left) {
            close(m_taken.back());
            m_taken.pop_back();
        }
    }

    ~DescriptorShortage()
    {
        for (const int taken : m_taken)
            close(taken);
        setrlimit(RLIMIT_NOFILE, &m_usual);
    }
    Q_DISABLE_COPY_MOVE(DescriptorShortage)

private:
    rlimit m_usual{};
    std::vector<int> m_taken;
};

/// Takes what each event loop needs.
struct EventLoopShortage : DescriptorShortage
{
    static constexpr const char *Resource = "file descriptors";
};

/// No new thread starts, because none can have its stack. Unlike RLIMIT_NPROC, this binds root too.
class ThreadShortage
{
public:
    ThreadShortage()
    {
        pthread_getattr_default_np(&m_usual);
        pthread_attr_t impossible;
        pthread_attr_init(&impossible);
        pthread_attr_setstacksize(&impossible, std::min<quint64>(1ULL << 60, SIZE_MAX / 64 * 63));
        pthread_setattr_default_np(&impossible);
        pthread_attr_destroy(&impossible);
    }

    ~ThreadShortage()
    {
        pthread_setattr_default_np(&m_usual);
        pthread_attr_destroy(&m_usual);
    }
    Q_DISABLE_COPY_MOVE(ThreadShortage)

private:
    pthread_attr_t m_usual{};
};

/// Writes beyond 16 KiB of a file fail, as on a full disk.
class DiskShortage
{
public:
    DiskShortage()
    {
        getrlimit(RLIMIT_FSIZE, &m_usual);
        const rlimit lowered{std::min<rlim_t>(m_usual.rlim_cur, 16 << 10), m_usual.rlim_max};
        setrlimit(RLIMIT_FSIZE, &lowered);
    }

    ~DiskShortage() { setrlimit(RLIMIT_FSIZE, &m_usual); }
    Q_DISABLE_COPY_MOVE(DiskShortage)

private:
    rlimit m_usual{};
};

#endif

} // namespace Testing
