#pragma once

#include "win32.h"

#include <malloc.h>

#ifndef Q_OS_WIN
// A sanitizer replaces the allocator, and with it the way to ask.
extern "C" [[gnu::weak]] std::size_t __sanitizer_get_current_allocated_bytes();
#endif

namespace Testing {

/// The bytes that the process has allocated and not freed.
inline qint64 heapInUse()
{
#ifdef Q_OS_WIN
    // The program and its DLLs share one C runtime, and so one heap.
    const auto heap = reinterpret_cast<HANDLE>(_get_heap_handle());
    qint64 bytes = 0;
    HeapLock(heap);
    for (PROCESS_HEAP_ENTRY block{}; HeapWalk(heap, &block);) {
        if (block.wFlags & PROCESS_HEAP_ENTRY_BUSY)
            bytes += block.cbData;
    }
    HeapUnlock(heap);
    return bytes;
#else
    if (__sanitizer_get_current_allocated_bytes)
        return qint64(__sanitizer_get_current_allocated_bytes());
    const struct mallinfo2 heap = mallinfo2();
    return qint64(heap.uordblks) + qint64(heap.hblkhd);
#endif
}

} // namespace Testing
