#pragma once

#include "isolated/wire/layout.h"
#include "isolated/wire/message.h"

#include <deque>

namespace Steward::Isolation {

// One direction between two processes. A bell is rung only if the other side waits for it, so a
// stream of messages needs next to no system call.
struct Ring
{
    RingState &state;
    std::span<char> bytes;
    std::function<void()> wakeReader;
    std::function<void()> wakeWriter;
};

// For one thread at a time.
class RingWriter
{
public:
    explicit RingWriter(Ring ring) : m_ring(std::move(ring)) { }

    // What does not fit waits here, for flush().
    void send(Message message);
    // True if nothing is left. Otherwise the writer's bell rings when there is room.
    bool flush();
    std::size_t waiting() const { return m_waiting.size(); }
    bool isBehind() const { return !m_waiting.empty(); }

private:
    bool writeRest(const Message &message);
    std::size_t room();
    void publish();

    const Ring m_ring;
    quint32 m_written = 0;
    quint32 m_knownRead = 0;
    std::deque<Message> m_waiting;
    std::size_t m_done = 0; // of the message that is being written
};

// For one thread at a time.
class RingReader
{
public:
    explicit RingReader(Ring ring) : m_ring(std::move(ring)) { }

    // Call this before a round of next(). It takes note of what has been written so far.
    void look();
    // Nothing at the end of the round. Throws an Error if the ring does not hold messages.
    std::optional<Message> next();
    // After a round. The reader's bell rings when there is more, or at once if there is already.
    void rest();
    // Stays on the processor for a moment, in case more comes. Waking a thread on one that has gone
    // idle costs more than all the rest of a call.
    void linger() const;

private:
    bool readInto(char *target, std::size_t size);
    void release();

    const Ring m_ring;
    quint32 m_read = 0;
    quint32 m_released = 0;
    quint32 m_knownWritten = 0;
    Message m_message{};
    bool m_hasHeader = false;
    std::size_t m_done = 0; // of the header, and then of the payload
};

} // namespace Steward::Isolation
