#include "isolated/child/signaltap.h"

namespace Steward::Isolation {

QMetaObject::Connection SignalTap::connectTo(const QObject &sender, int signal) const
{
    return QMetaObject::connect(&sender, signal, this, QObject::staticMetaObject.methodCount(),
                                Qt::DirectConnection);
}

void SignalTap::set(quint32 number, Listener listener)
{
    const std::lock_guard lock(m_mutex);
    if (!listener && !m_listeners->contains(number))
        return;
    Listeners changed = *m_listeners;
    if (listener)
        changed[number] = std::move(listener);
    else
        changed.erase(number);
    m_listeners = std::make_shared<const Listeners>(std::move(changed));
}

int SignalTap::qt_metacall(QMetaObject::Call call, int index, void **arguments)
{
    index = QObject::qt_metacall(call, index, arguments);
    if (index < 0 || call != QMetaObject::InvokeMetaMethod)
        return index;
    std::unique_lock lock(m_mutex);
    const std::shared_ptr<const Listeners> listeners = m_listeners;
    lock.unlock();
    for (const auto &[number, listener] : *listeners)
        listener(arguments);
    return index - 1;
}

} // namespace Steward::Isolation
