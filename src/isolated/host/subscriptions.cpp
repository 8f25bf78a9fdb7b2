#include "isolated/host/subscriptions.h"

using namespace Qt::StringLiterals;

namespace Steward::Isolation {

QMetaObject::Connection Subscriptions::listen(const Source &source, Listener listener)
{
    const auto hear = [this, own = numberOf(source),
                       captured = Detail::Captured(std::make_shared<const Listener>(
                           std::move(listener)))](quint32 number, const QByteArray &payload) {
        try {
            if (number == own)
                (*captured.copy())(payload);
        } catch (...) {
            m_thrown = std::current_exception();
        }
    };
    return connect(this, &Subscriptions::arrived, this, hear, Qt::DirectConnection);
}

void Subscriptions::receive(const Message &message)
{
    const Message::Header &header = message.header;
    const bool isReading = header.kind == Message::Kind::Reading;
    std::unique_lock lock(m_mutex);
    if (header.number >= std::size_t(m_sources.size())
        || isReading != (m_sources.at(header.number).kind == Message::Kind::WatchGetter)) {
        throw Error(u"nobody has asked for that signal or value"_s);
    }
    lock.unlock();

    if (isReading && header.function)
        m_readings.insert(header.number, message.payload);
    else if (isReading)
        m_readings.remove(header.number);
    Q_EMIT arrived(header.number, message.payload);
    if (m_thrown)
        std::rethrow_exception(std::exchange(m_thrown, nullptr));
}

std::optional<QByteArray> Subscriptions::readingOf(const Source &getter)
{
    const auto found = m_readings.constFind(numberOf(getter));
    return found == m_readings.cend() ? std::nullopt : std::optional(*found);
}

quint32 Subscriptions::numberOf(const Source &source)
{
    const std::lock_guard lock(m_mutex);
    if (const qsizetype known = m_sources.indexOf(source); known != -1)
        return quint32(known);
    const auto number = quint32(m_sources.size());
    m_sources.append(source);
    m_downlink.sendControl(
        {{source.kind, number, source.function, 0, source.signal}, source.arguments});
    return number;
}

} // namespace Steward::Isolation
