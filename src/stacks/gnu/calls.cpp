#include "stacks/calls.h"

#include <ucontext.h>
#include <unwind.h>

#include <algorithm>
#include <cstring>

namespace Steward::Stacks {

#ifdef __arm__
namespace {

// A system call that is to be restarted is the next instruction, and any other the last.
template <class Instruction>
bool isAtSystemCall(Address next, Instruction systemCall)
{
    constexpr Address SmallestPage = 4096;
    const auto isAt = [&](Address address) {
        return std::memcmp(reinterpret_cast<const void *>(address), &systemCall, sizeof systemCall)
               == 0;
    };
    return isAt(next) || (next % SmallestPage != 0 && isAt(next - sizeof systemCall));
}

} // namespace
#endif

Calls Calls::from(Address returnAddress)
{
    struct Walk
    {
        Address begin;
        Calls calls{};
    } walk{returnAddress};

    const auto visit = [](_Unwind_Context *frame, void *state) {
        auto &[begin, calls] = *static_cast<Walk *>(state);
        int isInterrupted = 0;
        const Address address = _Unwind_GetIPInfo(frame, &isInterrupted);
        // On ARM, only one of the two has the bit that stands for Thumb code.
        if (address == 0 || (calls.m_end == 0 && (address | 1) != (begin | 1)))
            return _URC_NO_REASON;
        if (isInterrupted && calls.m_interrupted == 0)
            calls.m_interrupted = calls.m_end;
        // A return address lies after its call, and may belong to the next line or function.
        calls.m_addresses[calls.m_end++] = isInterrupted ? address : address - 1;
        return calls.m_end < Most ? _URC_NO_REASON : _URC_END_OF_STACK;
    };
    _Unwind_Backtrace(visit, &walk);
    return walk.calls;
}

// A handler returns to the system's trampoline, or first to a sanitizer. Not every unwinder marks
// the frame that follows those.
Calls Calls::interruptedBy(Address returnAddress)
{
    Calls calls = from(returnAddress);
    calls.m_first = std::min(std::max<std::size_t>(calls.m_interrupted, 1), calls.m_end);
    return calls;
}

Calls Calls::safelyInterruptedBy(Address returnAddress, [[maybe_unused]] const void *context)
{
#ifdef __arm__
    // ARM's tables do not describe a function's entry or exit. From there the unwinder would
    // follow garbage, and crash.
    constexpr unsigned long ThumbState = 0x20;
    const mcontext_t &registers = static_cast<const ucontext_t *>(context)->uc_mcontext;
    const Address next = registers.arm_pc;
    if (!(registers.arm_cpsr & ThumbState ? isAtSystemCall<std::uint16_t>(next, 0xdf00)
                                          : isAtSystemCall<std::uint32_t>(next, 0xef000000))) {
        Calls innermost;
        innermost.m_addresses[innermost.m_end++] = next;
        return innermost;
    }
#endif
    return interruptedBy(returnAddress);
}

} // namespace Steward::Stacks
