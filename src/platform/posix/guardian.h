#pragma once

#include <QtGlobal>

#include <functional>

namespace Steward::Platform {

// Has one process group killed if this process ends first, even by SIGKILL.
//
// Only another process can do that. While any ward exists, one small shell, the guardian, holds the
// far end of a socket. When the system closes this end, it kills the groups that it was told of.
class Ward
{
public:
    Ward();
    ~Ward();
    Q_DISABLE_COPY_MOVE(Ward)

    // False if no guardian could be started.
    bool isGuarded() const { return m_isGuarded; }
    // Calls `fork`, which starts a child process and gives its id. The child calls enlist().
    void launch(const std::function<qint64()> &fork) const;
    // Between fork and exec, so that the program never runs unguarded. It leads the group.
    void enlist() const;
    // The guardian forgets the group, whose number may go to another.
    void dismiss() const;

private:
    int m_slot = 0;
    bool m_isGuarded = false;
};

} // namespace Steward::Platform
