#include "isolated/child/signaltap.h"

namespace Steward::Isolation {

QMetaObject::Connection SignalTap::connectTo(const QObject &sender, int signal) const
{
    return QMetaObject::connect(&sender, signal, this, QObject::staticMetaObject.methodCount(),
                                Qt::DirectConnection);
}

int SignalTap::qt_metacall(QMetaObject::Call call, int index, void **arguments)
{
    index = QObject::qt_metacall(call, index, arguments);
    if (index < 0 || call != QMetaObject::InvokeMetaMethod)
        return index;
    m_heard(arguments);
    return index - 1;
}

} // namespace Steward::Isolation
