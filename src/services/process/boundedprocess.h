#pragma once

#include "services/process/groupprocess.h"

namespace Steward {

// A QProcess whose unread output cannot pile up, and which remembers the end of its error output
// whether or not someone reads it.
class BoundedProcess : public GroupProcess // clazy:exclude=missing-qobject-macro
{
public:
    // Calls `connectReaders` between the slots that must come before readers and after them.
    void watchOutputAround(const std::function<void()> &connectReaders);
    QString errorTail() const;

private:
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
