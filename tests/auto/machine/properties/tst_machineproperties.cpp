// Holds the machine to the referee's rules through random scenarios. A failure is shrunk, and
// printed as a transcript. RC_PARAMS chooses the number of scenarios, and repeats a seed:
//
//     RC_PARAMS="max_success=1000000 seed=1" tst_machineproperties

#include "generators.h"
#include "narration.h"
#include "simulation.h"

#include <QTest>

#include <rapidcheck.h>

namespace Testing {

// RapidCheck prints a counterexample with this.
void showValue(const Scenario &scenario, std::ostream &out)
{
    QStringList lines = describeSettings(scenario);
    try {
        Simulation(scenario, &lines).play();
    } catch (const std::exception &broken) {
        lines << QString("This does not hold: ") + broken.what();
    }
    out << lines.join('\n').toStdString();
}

// In how many scenarios each of a referee's milestones was reached.
template <class Judge>
struct Tally
{
    int count = 0;
    std::array<int, Judge::MilestoneCount> reached{};

    void add(const typename Judge::Milestones &milestones)
    {
        ++count;
        for (std::size_t i = 0; i < reached.size(); ++i)
            reached[i] += int(milestones[i]);
    }

    // Gives those that were never reached.
    QStringList report() const
    {
        QStringList missed;
        for (std::size_t i = 0; i < reached.size(); ++i) {
            const QString name = nameOf(typename Judge::Milestone(i));
            qInfo("%s in %d of %d", qPrintable(name), reached[i], count);
            if (reached[i] == 0)
                missed.append(name);
        }
        return missed;
    }
};

} // namespace Testing

using namespace Testing;

class MachinePropertiesTest : public QObject
{
    Q_OBJECT

public:
    static void initMain();

private Q_SLOTS:
    void theRulesHoldInEveryScenario();

private:
    static constexpr int UsualCount = 4'000;
};

void MachinePropertiesTest::initMain()
{
    // Of two values for one key, RapidCheck takes the later.
    qputenv("RC_PARAMS", QByteArray("max_success=" + QByteArray::number(UsualCount) + ' '
                                    + qgetenv("RC_PARAMS")));
    // Qt Test would end a long run after five minutes.
    qputenv("QTEST_FUNCTION_TIMEOUT", QByteArray::number(Duration(24h).count()));
}

void MachinePropertiesTest::theRulesHoldInEveryScenario()
{
    Tally<Referee> tally;
    Tally<GraphReferee> graphTally;
    Tally<WorkReferee> workTally;
    const bool held = rc::check("the rules hold", [&] {
        const Scenario scenario = *scenarios();
        const auto [milestones, graphMilestones, workMilestones] = Simulation(scenario).play();
        tally.add(milestones);
        graphTally.add(graphMilestones);
        workTally.add(workMilestones);
    });
    QVERIFY(held);

    const QStringList missed = tally.report() + graphTally.report() + workTally.report();
    QVERIFY2(missed.isEmpty() || tally.count < UsualCount,
             qPrintable("Never reached: " + missed.join(", ")));
}

QTEST_APPLESS_MAIN(MachinePropertiesTest)
#include "tst_machineproperties.moc"
