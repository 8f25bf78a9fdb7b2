#pragma once

// What a program needs in order to run under ThreadSanitizer with a Qt that was built without it.

#include <QFutureInterface>

#ifdef __SANITIZE_THREAD__
#include <dlfcn.h>
#include <sched.h>

#include <cstdarg>
#endif

namespace Testing {

#ifdef __SANITIZE_THREAD__
inline constexpr bool UnderThreadSanitizer = true;
#else
inline constexpr bool UnderThreadSanitizer = false;
#endif

#ifdef __SANITIZE_ADDRESS__
inline constexpr bool UnderSanitizer = true;
#else
inline constexpr bool UnderSanitizer = UnderThreadSanitizer;
#endif

} // namespace Testing

#ifdef __SANITIZE_THREAD__
// QProcess makes a child that shares its parent's memory until exec. The sanitizer takes that for a
// fork, and so wrecks its own state in the parent. This makes it a fork.
extern "C" [[gnu::weak]] int clone(int (*function)(void *), void *stack, int flags, void *argument,
                                   ...) noexcept
{
    va_list rest;
    va_start(rest, argument);
    int *const descriptor = va_arg(rest, int *);
    va_end(rest);
    const auto next = reinterpret_cast<decltype(&clone)>(dlsym(RTLD_NEXT, "clone"));
    return next(function, stack, flags & ~(CLONE_VM | CLONE_VFORK), argument, descriptor, nullptr,
                nullptr);
}

// Whoever drops the last reference to a future destroys its result. The count is kept inside Qt,
// but the lock under which the result was added is inline, and so can be seen. It is taken again
// afterwards, as the result may come, and its promise go, in between.
[[gnu::weak]] bool QFutureInterfaceBase::derefT() const noexcept
{
    using Function = bool (*)(const QFutureInterfaceBase *);
    const auto passThroughLock = [this] {
        if (d)
            QMutexLocker(&mutex()).unlock();
    };
    passThroughLock();
    const bool isStillUsed =
        reinterpret_cast<Function>(dlsym(RTLD_NEXT, "_ZNK20QFutureInterfaceBase6derefTEv"))(this);
    passThroughLock();
    return isStillUsed;
}
#endif
