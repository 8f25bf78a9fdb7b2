#pragma once

#include "stewardctl/arguments.h"

#include <QDeadlineTimer>
#include <QJsonObject>
#include <QLocalSocket>

namespace Steward::Ctl {

// One request to the application, and the messages of its reply. Its functions block, and throw a
// Failure if the application cannot be reached, refuses, or does not answer in time.
class Connection
{
public:
    explicit Connection(const Arguments &arguments);

    // The next message of this type, or nothing once the request has succeeded.
    std::optional<QJsonObject> next(QStringView type);
    // Whether next() has something to read, or to fail for, within that time.
    bool hasNewsWithin(Duration time);

    void waitForEver() { m_deadline = QDeadlineTimer(QDeadlineTimer::Forever); }
    // From now on, the timeout is a failed request, for this reason.
    void explainTimeout(const QString &reason) { m_timeoutReason = reason; }

private:
    bool awaitLine(QDeadlineTimer deadline);
    QString whyUnreachable() const;

    const Arguments m_arguments;
    QDeadlineTimer m_deadline;
    QString m_timeoutReason;
    QLocalSocket m_socket;
};

} // namespace Steward::Ctl
