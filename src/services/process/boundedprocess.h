#pragma once

#include "services/process/groupprocess.h"

namespace Steward {

// A QProcess whose unread output cannot pile up, and which remembers the end of its error output
// whether or not someone reads it.
class STEWARD_CORE_EXPORT BoundedProcess
    : public GroupProcess // clazy:exclude=missing-qobject-macro
{
public:
    // `configure` may be null. It is users' code, which connects the readers.
    Error configureAndLaunch(const std::function<void(QProcess &)> &configure);
    QString errorTail() const;

private:
    // Calls `connectReaders` between the slots that must come before readers and after them.
    void watchOutputAround(const std::function<void()> &connectReaders);
    void arrived(ProcessChannel channel);
    void warnOfLoss();
    bool hasReader(ProcessChannel channel) const;
    ProcessChannel errorChannel() const;

    QByteArray m_errorTail;
    qint64 m_unreadErrorBytes = 0; // what readers left, which is already in the tail
    std::array<bool, 2> m_wasCut{}; // by channel
    bool m_warned = false;
};

} // namespace Steward
