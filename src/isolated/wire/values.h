#pragma once

#include <Steward/error.h>

#include <QDeadlineTimer>
#include <QVariantMap>

namespace Steward::Isolation {

// Success unless that is more than MaxIsolatedMessageSize. `what` is the subject of the message.
Error refusalOfSize(const QByteArray &payload, QStringView what);

// In a catch block around Detail::decoded(). A failure, which harms nothing but that value.
Error whyUnreadable();

// Both processes have the same steady clock.
qint64 ticksOf(QDeadlineTimer deadline);
QDeadlineTimer deadlineAt(qint64 ticks);

// Each leaves out the values that QDataStream cannot write and read.
QByteArray encodedProperties(const QVariantMap &values, const QMetaObject &worker);
QVariantMap decodedProperties(const QByteArray &bytes, const QMetaObject &worker);

} // namespace Steward::Isolation
