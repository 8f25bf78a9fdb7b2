#include "cardreader.h"

using Steward::Error;

QFuture<Error> CardReader::reserve(qint64 cents)
{
    std::unique_lock lock(m_mutex);
    m_requested = cents;
    m_request.emplace().start();
    QFuture<Error> future = m_request->future();
    if (!m_isPlugged)
        answer(Error("the card reader is unplugged"));
    lock.unlock();
    Q_EMIT cardWanted();
    return future;
}

void CardReader::charge()
{
    const std::lock_guard lock(m_mutex);
    m_charges.append(std::exchange(m_reserved, 0));
}

void CardReader::release()
{
    const std::lock_guard lock(m_mutex);
    answer(Error("the payment was called off"));
    m_reserved = 0;
}

void CardReader::presentCard()
{
    const std::lock_guard lock(m_mutex);
    if (m_request)
        m_reserved = m_requested;
    answer({});
}

bool CardReader::isPlugged() const
{
    const std::lock_guard lock(m_mutex);
    return m_isPlugged;
}

void CardReader::setPlugged(bool plugged)
{
    std::unique_lock lock(m_mutex);
    m_isPlugged = plugged;
    if (!plugged)
        answer(Error("the card reader is unplugged"));
    lock.unlock();
    Q_EMIT pluggedChanged();
}

bool CardReader::wantsCard() const
{
    const std::lock_guard lock(m_mutex);
    return m_request.has_value();
}

qint64 CardReader::reserved() const
{
    const std::lock_guard lock(m_mutex);
    return m_reserved;
}

QList<qint64> CardReader::charges() const
{
    const std::lock_guard lock(m_mutex);
    return {m_charges.begin(), m_charges.end()};
}

void CardReader::answer(const Error &error)
{
    if (!m_request)
        return;
    m_request->addResult(error);
    m_request->finish();
    m_request.reset();
}
