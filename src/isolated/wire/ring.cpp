#include "isolated/wire/ring.h"

#include "platform/spin.h"

#include <Steward/isolated.h>

#include <cstring>

using namespace Qt::StringLiterals;

namespace Steward::Isolation {

void RingWriter::send(Message message)
{
    message.header.size = quint32(message.payload.size());
    if (m_waiting.empty() && writeRest(message))
        return publish();
    m_waiting.push_back(std::move(message));
    flush();
}

bool RingWriter::flush()
{
    while (!m_waiting.empty()) {
        if (writeRest(m_waiting.front())) {
            m_waiting.pop_front();
            continue;
        }
        publish();
        m_ring.state.wantsRoom = 1;
        if (room() == 0)
            return false;
    }
    publish();
    return true;
}

bool RingWriter::writeRest(const Message &message)
{
    constexpr std::size_t HeaderSize = sizeof message.header;
    const auto *const header = reinterpret_cast<const char *>(&message.header);
    const std::size_t size = HeaderSize + message.header.size;
    while (m_done < size) {
        const bool isHeader = m_done < HeaderSize;
        const std::size_t at = m_written % m_ring.bytes.size();
        const std::size_t count =
            std::min({(isHeader ? HeaderSize : size) - m_done, m_ring.bytes.size() - at, room(),
                      m_ring.bytes.size() / 4});
        if (count == 0)
            return false;
        std::memcpy(&m_ring.bytes[at],
                    isHeader ? header + m_done : message.payload.constData() + m_done - HeaderSize,
                    count);
        m_done += count;
        m_written += quint32(count);
        if (count == m_ring.bytes.size() / 4) // so that both sides copy at once
            publish();
    }
    m_done = 0;
    return true;
}

// A reader whose count makes no sense leaves no room.
std::size_t RingWriter::room()
{
    const auto left = [this] {
        return m_ring.bytes.size()
               - std::min<std::size_t>(quint32(m_written - m_knownRead), m_ring.bytes.size());
    };
    if (left() == 0)
        m_knownRead = m_ring.state.read;
    return left();
}

void RingWriter::publish()
{
    RingState &state = m_ring.state;
    if (state.written.exchange(m_written) != m_written && !state.isReaderAwake
        && !state.isReaderAwake.exchange(1)) {
        m_ring.wakeReader();
    }
}

void RingReader::look()
{
    m_knownWritten = m_ring.state.written;
}

std::optional<Message> RingReader::next()
{
    Message::Header &header = m_message.header;
    if (quint32(m_knownWritten - m_read) > m_ring.bytes.size())
        throw Error(u"it has overwritten the channel"_s);
    if (!m_hasHeader) {
        if (!readInto(reinterpret_cast<char *>(&header), sizeof header))
            return std::nullopt;
        if (header.size > quint32(MaxIsolatedMessageSize))
            throw Error(u"a message of %1 bytes is too large"_s.arg(header.size));
        if (header.size > 0)
            m_message.payload = QByteArray(qsizetype(header.size), Qt::Uninitialized);
        m_hasHeader = true;
    }
    if (header.size > 0 && !readInto(m_message.payload.data(), header.size))
        return std::nullopt;
    m_hasHeader = false;
    return std::exchange(m_message, {});
}

void RingReader::rest()
{
    release();
    RingState &state = m_ring.state;
    state.isReaderAwake = 0;
    if (state.written != m_read && !state.isReaderAwake.exchange(1))
        m_ring.wakeReader();
}

void RingReader::linger() const
{
    const auto end = std::chrono::steady_clock::now() + std::chrono::microseconds(50);
    while (m_ring.state.written == m_read && std::chrono::steady_clock::now() < end)
        Platform::relax();
}

bool RingReader::readInto(char *target, std::size_t size)
{
    const std::size_t quarter = m_ring.bytes.size() / 4;
    while (m_done < size) {
        const std::size_t at = m_read % m_ring.bytes.size();
        const std::size_t count =
            std::min({size - m_done, m_ring.bytes.size() - at,
                      std::size_t(quint32(m_knownWritten - m_read)), quarter});
        if (count == 0)
            return false;
        std::memcpy(target + m_done, &m_ring.bytes[at], count);
        m_done += count;
        m_read += quint32(count);
        if (quint32(m_read - m_released) >= quarter)
            release();
    }
    m_done = 0;
    return true;
}

void RingReader::release()
{
    if (std::exchange(m_released, m_read) == m_read)
        return;
    RingState &state = m_ring.state;
    state.read = m_read;
    if (state.wantsRoom && state.wantsRoom.exchange(0))
        m_ring.wakeWriter();
}

} // namespace Steward::Isolation
