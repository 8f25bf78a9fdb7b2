#pragma once

// The Windows API on Windows, and nothing elsewhere.

#include <QtGlobal>

#ifdef Q_OS_WIN
// The rest includes Winsock, whose struct linger would clash with Testing::linger().
#ifndef WIN32_LEAN_AND_MEAN
#define WIN32_LEAN_AND_MEAN
#endif
#include <qt_windows.h>
#endif
