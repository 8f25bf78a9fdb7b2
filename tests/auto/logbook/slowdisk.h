#pragma once

// Makes each sync take as many milliseconds as SYNC_DELAY says, like a tired flash card. Include
// it in one source of a program.

#include <QtGlobal>

#ifdef Q_OS_LINUX
#include <cstdlib>
#include <thread>

namespace Testing {
inline const std::chrono::milliseconds SyncDelay(qEnvironmentVariableIntValue("SYNC_DELAY"));
}

// These take the place of the C library's functions. No test cuts the power, so they sync nothing.
// NOLINTBEGIN(misc-definitions-in-headers)
extern "C" Q_DECL_EXPORT int fsync(int)
{
    std::this_thread::sleep_for(Testing::SyncDelay);
    return 0;
}

extern "C" Q_DECL_EXPORT int fdatasync(int file)
{
    return fsync(file);
}
// NOLINTEND(misc-definitions-in-headers)
#endif
