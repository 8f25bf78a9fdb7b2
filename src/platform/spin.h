#pragma once

#include <QtGlobal>

#ifdef Q_CC_MSVC
#include <intrin.h>
#endif

namespace Steward::Platform {

// Tells the processor that this thread is in a busy wait.
inline void relax()
{
#if defined(Q_PROCESSOR_X86) && defined(Q_CC_MSVC)
    _mm_pause();
#elif defined(Q_PROCESSOR_X86)
    __builtin_ia32_pause();
#elif defined(Q_PROCESSOR_ARM_64) && defined(Q_CC_MSVC)
    __yield();
#elif defined(Q_PROCESSOR_ARM_64)
    __asm__ volatile("yield");
#endif
}

} // namespace Steward::Platform
