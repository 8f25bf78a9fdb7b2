#pragma once

#include "health/condition.h"
#include "model/follower.h"
#include "model/problemlist.h"

#include <Steward/controller.h>
#include <Steward/healthsummary.h>

#include <QPointer>

#include <array>
#include <optional>
#include <set>

namespace Steward {

// Finds one verdict on a Controller or a Supervisor, and the reason and the counts behind it.
class Judge final : public QObject, public Follower::Observer // clazy:exclude=missing-qobject-macro
{
public:
    using Verdict = HealthSummary::Verdict;

    struct Totals
    {
        int services = 0;
        int checks = 0;
        int healthy = 0;
        int degraded = 0;
        int unhealthy = 0;
        int waiting = 0;
        int off = 0;
        bool operator==(const Totals &) const = default;
    };

    // `judged` is called whenever the findings may have changed, and may delete the judge.
    Judge(std::function<void()> judged, QObject *parent);

    QObject *source() const { return m_rows->group(); }
    void setSource(QObject *source);

    Verdict verdict() const { return m_verdict; }
    QString reason() const { return m_reason; }
    const Totals &totals() const { return m_totals; }

private:
    using Condition = Private::Condition;

    // What the group last said of itself. It is kept so that a change to a row asks it nothing.
    struct Reading
    {
        ServiceGroup::State state = ServiceGroup::State::NeverStarted;
        std::optional<QString> failure{}; // what went wrong, once it has Stopped

        // The rest comes from health reports, which only a Controller has.
        bool knowsRootCauses = false;
        bool failing = false;
        bool degraded = false;
        bool ready = false; // but for what is switched off
        bool needsWhatIsOff = false;
        bool awaitsACheck = false;
        int checks = 0;
        std::array<int, 3> answeredChecks{}; // by Health
        ProblemList problems{};
    };

    void inserted(int first, int last) override;
    void changed(int row, const ServiceInfo &before) override;
    void aboutToRemove(int first, int last) override;
    void settled() override;
    void groupLost() override { followGroup(); }

    std::set<quint64> &serialsLike(const ServiceInfo &info);
    void followGroup();
    void readGroup();
    void readReports(const Controller &controller);
    void judge();
    Verdict findVerdict() const;
    Verdict verdictFromReports() const;
    Verdict verdictFromRows() const;
    Verdict verdictWithoutFaults() const;
    Totals findTotals() const;
    QString explain() const;
    QString explainFault() const;
    ProblemList problemsFromRows() const;
    ProblemList rowsThatAre(std::initializer_list<Condition> conditions) const;
    bool needsRootCauses() const;
    int startingRows() const;
    int degradedRows() const;
    int unhealthyRows() const;
    int count(Condition condition) const { return int(m_serials[std::size_t(condition)].size()); }
    int checksThatAre(Health health) const;
    Controller *controller() const { return qobject_cast<Controller *>(m_group); }

    const std::function<void()> m_judged;
    std::optional<Follower> m_rows; // always set
    bool m_haveRowsChanged = false; // since they were last judged
    QPointer<ServiceGroup> m_group;
    // The rows by Condition, each in the rows' order, so that naming the first few takes no search.
    std::array<std::set<quint64>, Private::ConditionCount> m_serials;
    Reading m_reading;

    Verdict m_verdict = Verdict::Empty;
    QString m_reason;
    Totals m_totals;
};

} // namespace Steward
