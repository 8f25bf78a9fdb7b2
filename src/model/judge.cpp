#include "model/judge.h"

#include "health/rootcauses.h"
#include "values/text.h"

using namespace Qt::StringLiterals;

namespace Steward {

namespace {

// The error that ended the group or, failing that, the first one during its shutdown.
Error failureOf(const Outcome &outcome)
{
    if (outcome.error)
        return outcome.service.isEmpty() ? outcome.error : Error(outcome.service, outcome.error);
    if (outcome.isComplete())
        return {};
    const UnfinishedService &first = outcome.unfinished.constFirst();
    return Error(first.service, first.error);
}

QString unknownCause()
{
    return HealthSummary::tr("the cause is not known");
}

// Error::message() would join the whole texts, which may be megabytes long.
QString shortMessage(const Error &error)
{
    QStringList chain = error.chain();
    for (QString &link : chain)
        link = Detail::shortened(link);
    const QString message = chain.join(u": ");
    return message.trimmed().isEmpty() ? unknownCause() : message;
}

} // namespace

Judge::Judge(std::function<void()> judged, QObject *parent)
    : QObject(parent),
      m_judged(std::move(judged))
{
    m_rows.emplace(nullptr, this, *this);
}

void Judge::setSource(QObject *source)
{
    if (source == this->source() || !Follower::isSource(source))
        return;
    m_rows.emplace(Detail::GroupRef::of(qobject_cast<ServiceGroup *>(source)), this, *this);
    m_serials = {};
    inserted(0, m_rows->count() - 1);
    followGroup();
}

void Judge::inserted(int first, int last)
{
    for (int row = first; row <= last; ++row)
        serialsLike(m_rows->at(row)).insert(m_rows->at(row).serial);
    m_haveRowsChanged = true;
}

void Judge::aboutToRemove(int first, int last)
{
    for (int row = first; row <= last; ++row)
        serialsLike(m_rows->at(row)).erase(m_rows->at(row).serial);
    m_haveRowsChanged = true;
}

void Judge::changed(int row, const ServiceInfo &before)
{
    const ServiceInfo &info = m_rows->at(row);
    if (Private::conditionOf(info) == Private::conditionOf(before)
        && info.healthMessage == before.healthMessage) {
        return;
    }
    serialsLike(info).insert(serialsLike(before).extract(info.serial));
    m_haveRowsChanged = true;
}

std::set<quint64> &Judge::serialsLike(const ServiceInfo &info)
{
    return m_serials[std::size_t(Private::conditionOf(info))];
}

void Judge::settled()
{
    if (!m_haveRowsChanged)
        return;
    if (controller() && needsRootCauses() && !m_reading.knowsRootCauses)
        readGroup();
    else
        judge();
}

void Judge::followGroup()
{
    if (m_group)
        m_group->disconnect(this);
    m_group = qobject_cast<ServiceGroup *>(source());
    if (m_group)
        connect(m_group, &ServiceGroup::stateChanged, this, &Judge::readGroup);
    if (controller())
        connect(controller(), &Controller::healthChanged, this, &Judge::readGroup);
    readGroup();
}

void Judge::readGroup()
{
    m_reading = {};
    if (controller())
        readReports(*controller());
    if (m_group)
        m_reading.state = m_group->state();
    if (m_reading.state == ServiceGroup::State::Stopped) {
        if (const Error failure = failureOf(m_group->outcome().value_or(Outcome())))
            m_reading.failure = shortMessage(failure);
    }
    judge();
}

void Judge::readReports(const Controller &controller)
{
    // Copying every service is costly, so it is done only while it can make a difference.
    m_reading.knowsRootCauses = needsRootCauses();
    const RootCauses causes =
        m_reading.knowsRootCauses ? RootCauses(controller.services()) : RootCauses();
    const HealthReport status = causes.withoutOff(controller.status());
    const HealthReport liveness = causes.withoutOff(controller.liveness());
    const HealthReport wholeReadiness = controller.readiness();
    const HealthReport readiness = causes.withoutOff(wholeReadiness);
    m_reading.failing = !status.healthy || !liveness.healthy;
    m_reading.degraded =
        std::ranges::count(status.entries, Health::Degraded, &HealthEntry::health) > 0;
    m_reading.ready = readiness.healthy;

    HealthReport obstacles = causes.withoutDependants(readiness);
    const QStringList neededButOff = causes.neededButOff(wholeReadiness);
    for (const QString &name : neededButOff)
        obstacles.entries.append({name, Health::Unhealthy, u"switched off"_s});
    m_reading.needsWhatIsOff = !neededButOff.isEmpty();
    m_reading.problems = ProblemList::fromReports(causes.withoutDependants(status),
                                                  causes.withoutDependants(liveness), obstacles);

    const QList<HealthEntry> checks = controller.checks();
    m_reading.checks = int(checks.size());
    for (const HealthEntry &check : checks) {
        if (check.pending)
            m_reading.awaitsACheck = true;
        else
            ++m_reading.answeredChecks[std::size_t(check.health)];
    }
}

void Judge::judge()
{
    m_haveRowsChanged = false;
    m_verdict = findVerdict();
    m_reason = Detail::shortened(explain());
    m_totals = findTotals();
    const std::function<void()> outlivesThis = m_judged;
    outlivesThis();
}

Judge::Totals Judge::findTotals() const
{
    return {.services = m_rows->count(),
            .checks = m_reading.checks,
            .healthy = count(Condition::Well) + count(Condition::Done) + checksThatAre(Health::Ok),
            .degraded = degradedRows() + checksThatAre(Health::Degraded),
            .unhealthy = unhealthyRows() + checksThatAre(Health::Unhealthy),
            .waiting = count(Condition::Waiting),
            .off = count(Condition::Off)};
}

int Judge::startingRows() const
{
    return count(Condition::Pending) + count(Condition::Starting) + count(Condition::Unready);
}

int Judge::degradedRows() const
{
    return count(Condition::Degraded) + count(Condition::SlowToStart);
}

int Judge::unhealthyRows() const
{
    return count(Condition::Unhealthy) + count(Condition::UnhealthyAndBlocked);
}

bool Judge::needsRootCauses() const
{
    return count(Condition::Waiting) + count(Condition::Off) + count(Condition::UnhealthyAndBlocked)
           > 0;
}

int Judge::checksThatAre(Health health) const
{
    // Before the start and during shutdown the checks are not polled, so their answers do not
    // count.
    const bool arePolled = m_reading.state == ServiceGroup::State::Running
                           || m_reading.state == ServiceGroup::State::UnableToStart;
    return arePolled ? m_reading.answeredChecks[std::size_t(health)] : 0;
}

QString Judge::explain() const
{
    switch (m_verdict) {
    case Verdict::StoppedByFailure:
        return m_reading.failure.value_or(QString());
    case Verdict::Starting:
        return (m_reading.problems.isEmpty() ? rowsThatAre({Condition::Unready})
                                             : m_reading.problems)
            .text();
    case Verdict::SwitchedOff:
        return rowsThatAre({Condition::Off}).text();
    case Verdict::NotReady:
    case Verdict::Degraded:
    case Verdict::Unhealthy:
    case Verdict::UnableToStart:
        return explainFault();
    default:
        return {};
    }
}

// It is never empty, because an alarm without a reason leaves nothing to act on.
QString Judge::explainFault() const
{
    // Prefer the reports: the verdict came from them, and the rows may not have caught up.
    ProblemList problems = m_reading.problems.isEmpty() ? problemsFromRows() : m_reading.problems;
    if (problems.isEmpty()) {
        problems = rowsThatAre(
            {Condition::Off, Condition::Starting, Condition::Unready, Condition::Waiting});
    }
    return problems.isEmpty() ? unknownCause() : problems.text();
}

ProblemList Judge::problemsFromRows() const
{
    // With no fault to be their root cause, the blocked ones wait for a service that is off.
    const bool hasFault = count(Condition::Unhealthy) + count(Condition::Stopped) > 0;
    return rowsThatAre({hasFault ? Condition::Unhealthy : Condition::UnhealthyAndBlocked,
                        Condition::Degraded, Condition::SlowToStart, Condition::Stopped,
                        Condition::Stopping});
}

ProblemList Judge::rowsThatAre(std::initializer_list<Condition> conditions) const
{
    ProblemList problems;
    for (const Condition condition : conditions) {
        int unnamed = count(condition);
        for (auto serial = m_serials[std::size_t(condition)].begin();
             unnamed > 0 && problems.canNameMore(); ++serial, --unnamed) {
            const ServiceInfo &info = m_rows->at(m_rows->placeOf(*serial));
            problems.add(info.name, info.healthMessage);
        }
        problems.addUnnamed(unnamed);
    }
    return problems;
}

Judge::Verdict Judge::findVerdict() const
{
    if (!m_group)
        return Verdict::Empty;
    switch (m_reading.state) {
    case ServiceGroup::State::NeverStarted:
        return Verdict::NotStarted;
    case ServiceGroup::State::UnableToStart:
        return Verdict::UnableToStart;
    case ServiceGroup::State::Stopping:
        return Verdict::Stopping;
    case ServiceGroup::State::Stopped:
        return m_reading.failure ? Verdict::StoppedByFailure : Verdict::Stopped;
    case ServiceGroup::State::Running:
        break;
    }
    return controller() ? verdictFromReports() : verdictFromRows();
}

// For a Controller that is Running.
Judge::Verdict Judge::verdictFromReports() const
{
    if (m_reading.failing)
        return Verdict::Unhealthy;
    if (m_reading.needsWhatIsOff)
        return Verdict::NotReady;
    if (!m_reading.ready) {
        // A readiness probe may go on failing, so a service that is unready is no sign of progress.
        const bool advances = startingRows() > count(Condition::Unready) || m_reading.awaitsACheck;
        const bool goesWell = degradedRows() + count(Condition::Stopped) == 0;
        return advances && goesWell ? Verdict::Starting : Verdict::NotReady;
    }
    if (m_reading.degraded || degradedRows() + unhealthyRows() > 0)
        return Verdict::Degraded;
    return startingRows() > 0 || m_reading.awaitsACheck ? Verdict::Starting
                                                        : verdictWithoutFaults();
}

// When nothing is wrong, and nothing is starting.
Judge::Verdict Judge::verdictWithoutFaults() const
{
    if (count(Condition::Off) > 0)
        return Verdict::SwitchedOff;
    return count(Condition::Waiting) > 0 ? Verdict::Starting : Verdict::Healthy;
}

// For a Supervisor that is Running. It has no health reports, so its children decide.
Judge::Verdict Judge::verdictFromRows() const
{
    if (m_rows->count() == 0)
        return Verdict::Empty;
    if (unhealthyRows() > 0)
        return Verdict::Unhealthy;
    if (degradedRows() + count(Condition::Stopping) + count(Condition::Stopped) > 0)
        return Verdict::Degraded;
    return startingRows() > 0 ? Verdict::Starting : verdictWithoutFaults();
}

} // namespace Steward
