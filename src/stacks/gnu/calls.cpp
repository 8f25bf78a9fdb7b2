#include "stacks/calls.h"

#include <unwind.h>

#include <algorithm>

namespace Steward::Stacks {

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

} // namespace Steward::Stacks
