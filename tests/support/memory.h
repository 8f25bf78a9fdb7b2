#pragma once

#include <QtGlobal>

#include <malloc.h>

// A sanitizer replaces the allocator, and with it the way to ask.
extern "C" [[gnu::weak]] std::size_t __sanitizer_get_current_allocated_bytes();

namespace Testing {

/// The bytes that the process has allocated and not freed.
inline qint64 heapInUse()
{
    if (__sanitizer_get_current_allocated_bytes)
        return qint64(__sanitizer_get_current_allocated_bytes());
    const struct mallinfo2 heap = mallinfo2();
    return qint64(heap.uordblks) + qint64(heap.hblkhd);
}

} // namespace Testing
