#include "model/judge.h"
#include "values/text.h"

#include <Steward/healthsummary.h>

using namespace Qt::StringLiterals;

namespace Steward {

class HealthSummaryPrivate
{
public:
    explicit HealthSummaryPrivate(HealthSummary *q) : q(q), judge([this] { announce(); }, q) { }

    void announce();

    HealthSummary *const q;
    Judge judge;

    // As last announced.
    const QObject *source = nullptr;
    HealthSummary::Verdict verdict = HealthSummary::Empty;
    QString reason;
    Judge::Totals totals;
    QString text;
};

// Signals only what changed, because each signal makes a banner evaluate its bindings again. Any
// slot may delete the summary.
void HealthSummaryPrivate::announce()
{
    const HealthSummary::QPrivateSignal tag;
    const QPointer alive(q);
    if (std::exchange(source, judge.source()) != judge.source())
        Q_EMIT q->sourceChanged(tag);
    if (alive && std::exchange(verdict, judge.verdict()) != judge.verdict())
        Q_EMIT q->verdictChanged(tag);
    if (alive && std::exchange(reason, judge.reason()) != judge.reason())
        Q_EMIT q->reasonChanged(tag);
    if (alive && std::exchange(totals, judge.totals()) != judge.totals())
        Q_EMIT q->countsChanged(tag);
    if (!alive)
        return;
    QString told = std::exchange(text, q->text());
    // If a slot's event loop has emitted a newer text, the receivers after it got the older last.
    while (alive && told != text) {
        told = text;
        Q_EMIT q->textChanged(told, tag);
    }
}

HealthSummary::HealthSummary(QObject *parent)
    : QObject(parent),
      d(std::make_unique<HealthSummaryPrivate>(this))
{
    d->text = text();
}

HealthSummary::~HealthSummary() = default;

QObject *HealthSummary::source() const
{
    return d->judge.source();
}

void HealthSummary::setSource(QObject *controllerOrSupervisor)
{
    d->judge.setSource(controllerOrSupervisor);
}

QString HealthSummary::text() const
{
    const QString why = reason().simplified();
    return why.isEmpty() ? headline() : Detail::shortened(headline() + u" · "_s + why);
}

QString HealthSummary::headline() const
{
    switch (verdict()) {
    case Empty:
        break;
    case NotStarted:
        return tr("Not started");
    case Starting:
        return tr("Starting");
    case NotReady:
        return tr("Not ready");
    case Healthy:
        return tr("Everything is working");
    case SwitchedOff:
        return offCount() + waitingCount() < serviceCount() ? tr("Partly switched off")
                                                            : tr("Switched off");
    case Degraded:
        return tr("Working, with problems");
    case Unhealthy:
        return tr("Needs attention");
    case UnableToStart:
        return tr("Unable to start");
    case Stopping:
        return tr("Shutting down");
    case Stopped:
        return tr("Stopped");
    case StoppedByFailure:
        return tr("Stopped with an error");
    }
    return tr("No services");
}

QString HealthSummary::reason() const
{
    return d->judge.reason();
}

HealthSummary::Verdict HealthSummary::verdict() const
{
    return d->judge.verdict();
}

Health HealthSummary::health() const
{
    switch (verdict()) {
    case Healthy:
        return Health::Ok;
    case Unhealthy:
    case UnableToStart:
    case StoppedByFailure:
        return Health::Unhealthy;
    default:
        return Health::Degraded;
    }
}

bool HealthSummary::isNeutral() const
{
    return health() == Health::Degraded && verdict() != Degraded && verdict() != NotReady;
}

int HealthSummary::serviceCount() const
{
    return d->judge.totals().services;
}

int HealthSummary::checkCount() const
{
    return d->judge.totals().checks;
}

int HealthSummary::healthyCount() const
{
    return d->judge.totals().healthy;
}

int HealthSummary::degradedCount() const
{
    return d->judge.totals().degraded;
}

int HealthSummary::unhealthyCount() const
{
    return d->judge.totals().unhealthy;
}

int HealthSummary::waitingCount() const
{
    return d->judge.totals().waiting;
}

int HealthSummary::offCount() const
{
    return d->judge.totals().off;
}

} // namespace Steward
