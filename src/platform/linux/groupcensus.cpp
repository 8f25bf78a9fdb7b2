#include "platform/linux/groupcensus.h"

#include <QDir>
#include <QFile>
#include <QHash>

#include <unistd.h>

using namespace Qt::StringLiterals;

namespace Steward::Platform {

namespace {

bool isLiveMember(qint64 process, qint64 group)
{
    if (process <= 0 || getpgid(pid_t(process)) != group)
        return false;
    QFile file(u"/proc/%1/status"_s.arg(process));
    // With no descriptor to look with, whatever exists counts as live.
    if (!file.open(QIODevice::ReadOnly))
        return getpgid(pid_t(process)) == group;
    const QByteArray status = file.readAll();
    return !status.isEmpty()
           && !(status.contains("\nState:\tZ") && status.contains("\nThreads:\t1\n"));
}

} // namespace

GroupCensus &GroupCensus::instance()
{
    // Never destroyed, as services are still stopped during exit().
    static auto *const census = new GroupCensus;
    return *census;
}

qint64 GroupCensus::findLiveMember(qint64 group, Clock::time_point launched, qint64 likely)
{
    if (isLiveMember(likely, group))
        return likely;
    const std::lock_guard lock(m_mutex);
    // Before the launch, that number was another group's.
    if (m_searched > launched && m_zombieGroups.contains(group))
        return 0;
    return search(group, likely);
}

qint64 GroupCensus::search(qint64 wanted, qint64 likely)
{
    m_searched = Clock::now();
    m_zombieGroups.clear();
    const QStringList entries = QDir(u"/proc"_s).entryList(QDir::Dirs, QDir::Unsorted);
    if (!entries.contains(QString::number(getpid())))
        return likely;

    QHash<qint64, qint64> liveMembers;
    for (const QString &entry : entries) {
        const pid_t process = entry.toInt();
        const pid_t group = process > 0 ? getpgid(process) : -1;
        if (group <= 0 || liveMembers.contains(group))
            continue;
        // Another group that has its leader is not worth reading a file for.
        if ((process == group && group != wanted) || isLiveMember(process, group)) {
            liveMembers.insert(group, process);
            m_zombieGroups.remove(group);
        } else {
            m_zombieGroups.insert(group);
        }
    }
    return liveMembers.value(wanted);
}

} // namespace Steward::Platform
