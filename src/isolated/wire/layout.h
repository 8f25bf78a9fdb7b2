#pragma once

#include "values/remote.h"

#include <span>

namespace Steward::Isolation {

// How far one writer and one reader have got in a ring of bytes. The counts wrap around.
struct RingState
{
    alignas(64) std::atomic<quint32> written;
    std::atomic<quint32> isReaderAwake; // otherwise it wants its bell rung
    alignas(64) std::atomic<quint32> read;
    std::atomic<quint32> wantsRoom;
};

template <std::size_t Size>
struct RingMemory
{
    static_assert((Size & (Size - 1)) == 0, "or a count that wraps around would jump");

    RingState state;
    alignas(64) std::array<char, Size> bytes;
};

// The memory that a host and its child share. All zeros is its first state. What the child has
// written outlives its crash. It may also have written anything anywhere, so the host trusts none.
struct SharedMemory
{
    alignas(64) Detail::TicketGate gate;
    alignas(64) Detail::Activity activity;
    std::array<char, 8'192> crashNotes;
    RingMemory<16'384> control;
    RingMemory<262'144> work;
    RingMemory<262'144> news;
};

} // namespace Steward::Isolation
