#pragma once

#include <qt_windows.h>

#include <memory>

namespace Steward::Platform {

struct HandleCloser
{
    void operator()(HANDLE handle) const { CloseHandle(handle); }
};

using OwnedHandle = std::unique_ptr<void, HandleCloser>;

// Null for either of the two values with which Windows reports a failure.
inline OwnedHandle own(HANDLE handle)
{
    return OwnedHandle(handle == INVALID_HANDLE_VALUE ? nullptr : handle);
}

// A copy that no child process inherits, or null.
inline OwnedHandle duplicate(HANDLE handle)
{
    const HANDLE self = GetCurrentProcess();
    HANDLE copy = nullptr;
    const bool isMade = DuplicateHandle(self, handle, self, &copy, 0, FALSE, DUPLICATE_SAME_ACCESS);
    return OwnedHandle(isMade ? copy : nullptr);
}

} // namespace Steward::Platform
