#pragma once

#include <Steward/healthreport.h>

#include <QCoreApplication>

namespace Steward {

// The services and checks that keep the banner from being green, as one line of text.
class ProblemList
{
    Q_DECLARE_TR_FUNCTIONS(ProblemList)

public:
    static constexpr qsizetype MostNamed = 3;

    // The worst come first. Entries that only await an answer are named if nothing else is wrong.
    static ProblemList fromReports(const HealthReport &status, const HealthReport &liveness,
                                   const HealthReport &readiness);

    void add(const QString &name, const QString &message);
    void addUnnamed(qsizetype count) { m_count += count; }

    bool isEmpty() const { return m_count == 0; }
    bool canNameMore() const { return m_names.size() < MostNamed; }
    // "printer: paper is low" for one, and "database, scanner, printer and 2 more" for several.
    QString text() const;

private:
    QStringList m_names;
    QString m_firstMessage;
    qsizetype m_count = 0;
};

} // namespace Steward
