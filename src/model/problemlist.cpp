#include "model/problemlist.h"

#include "values/text.h"

#include <QSet>

using namespace Qt::StringLiterals;

namespace Steward {

ProblemList ProblemList::fromReports(const HealthReport &status, const HealthReport &liveness,
                                     const HealthReport &readiness)
{
    ProblemList problems;
    QSet<QString> named;
    const auto addFrom = [&](const HealthReport &report, const auto &isMeant) {
        for (const HealthEntry &entry : report.entries) {
            if (!isMeant(entry) || named.contains(entry.name))
                continue;
            named.insert(entry.name);
            problems.add(entry.name, entry.pending ? tr("not checked yet") : entry.message);
        }
    };
    const auto isUnhealthy = [](const HealthEntry &entry) {
        return entry.health == Health::Unhealthy;
    };
    const auto isDegraded = [](const HealthEntry &entry) {
        return entry.health == Health::Degraded;
    };

    QSet<QString> unready;
    for (const HealthEntry &entry : readiness.entries) {
        if (isUnhealthy(entry))
            unready.insert(entry.name);
    }

    addFrom(status, isUnhealthy);
    addFrom(liveness, isUnhealthy);
    // A service that is slow to start is in both reports, and status has the more useful message.
    addFrom(status, [&](const HealthEntry &entry) {
        return isDegraded(entry) && unready.contains(entry.name);
    });
    addFrom(readiness, isUnhealthy);
    addFrom(status, isDegraded);
    if (problems.isEmpty()) {
        addFrom(readiness, isDegraded);
        addFrom(status, [](const HealthEntry &entry) { return entry.pending; });
    }
    return problems;
}

void ProblemList::add(const QString &name, const QString &message)
{
    if (m_names.isEmpty())
        m_firstMessage = Detail::shortened(message);
    if (canNameMore())
        m_names.append(Detail::shortened(name));
    ++m_count;
}

QString ProblemList::text() const
{
    QString names = m_names.join(", "_L1);
    if (m_count > m_names.size())
        return tr("%1 and %2 more").arg(names, QString::number(m_count - m_names.size()));
    if (m_count == 1 && !m_firstMessage.isEmpty())
        return names + ": "_L1 + m_firstMessage;
    return names;
}

} // namespace Steward
