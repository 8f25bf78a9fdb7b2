#pragma once

#include "stacks/modules.h"

#include <array>
#include <span>

namespace Steward::Stacks {

// An address within each call that a thread is in, innermost first.
class Calls
{
public:
    static constexpr std::size_t Most = 64;

    // Of the calling thread, from the frame that `returnAddress` leads back to. Once it has been
    // called, this neither allocates nor locks.
    static Calls from(Address returnAddress);
    // For a signal's handler, which gives its own return address: the calls that it interrupted.
    static Calls interruptedBy(Address returnAddress);
    // The same in a process that is to live on: only the innermost, where it is not safe to look
    // further. `context` is the handler's third argument.
    static Calls safelyInterruptedBy(Address returnAddress, const void *context);

    std::span<const Address> addresses() const
    {
        return std::span(m_addresses).subspan(m_first, m_end - m_first);
    }

private:
    std::array<Address, Most> m_addresses{};
    std::size_t m_first = 0;
    std::size_t m_end = 0;
    std::size_t m_interrupted = 0; // the first after a signal's frame, if there is one
};

} // namespace Steward::Stacks
