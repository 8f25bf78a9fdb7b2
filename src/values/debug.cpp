#include <Steward/checkresult.h>
#include <Steward/healthreport.h>
#include <Steward/outcome.h>
#include <Steward/restartpolicy.h>
#include <Steward/serviceevent.h>
#include <Steward/serviceinfo.h>

#include <QDebug>
#include <QMetaEnum>

namespace Steward {

namespace {

template <class Enum>
const char *nameOf(Enum value)
{
    return QMetaEnum::fromType<Enum>().valueToKey(int(value));
}

template <class... Fields>
QDebug print(QDebug debug, const char *type, const Fields &...fields)
{
    const QDebugStateSaver saver(debug);
    const char *separator = "";
    debug.nospace() << type << '(';
    ((debug << std::exchange(separator, ", ") << fields), ...);
    return debug << ')';
}

} // namespace

QDebug operator<<(QDebug debug, const Error &error)
{
    return error ? print(std::move(debug), "Error", nameOf(error.kind()), error.message())
                 : print(std::move(debug), "Error", nameOf(error.kind()));
}

QDebug operator<<(QDebug debug, const CheckResult &result)
{
    return print(std::move(debug), "CheckResult", nameOf(result.health), result.message);
}

QDebug operator<<(QDebug debug, const HealthEntry &entry)
{
    if (entry.pending) {
        return print(std::move(debug), "HealthEntry", entry.name, nameOf(entry.health),
                     entry.message, "pending");
    }
    return print(std::move(debug), "HealthEntry", entry.name, nameOf(entry.health), entry.message);
}

QDebug operator<<(QDebug debug, const HealthReport &report)
{
    return print(std::move(debug), "HealthReport", report.healthy ? "healthy" : "unhealthy",
                 report.entries);
}

QDebug operator<<(QDebug debug, const HistoryEntry &entry)
{
    return print(std::move(debug), "HistoryEntry", nameOf(entry.state), nameOf(entry.health),
                 entry.time.toString(Qt::ISODateWithMs));
}

// A program that takes a reference to this constant imports it from the DLL, and MinGW puts it
// there only if the DLL takes its address too.
extern const int *const AddressOfHistoryLength = &ServiceInfo::HistoryLength;

QDebug operator<<(QDebug debug, const ServiceInfo &info)
{
    const QByteArray restarts = "restarts " + QByteArray::number(info.restartCount)
                                + " in a row and " + QByteArray::number(info.totalRestarts)
                                + " in all";
    return print(std::move(debug), "ServiceInfo", info.name, nameOf(info.state),
                 nameOf(info.health), info.healthMessage, info.progressText, restarts.constData(),
                 info.error, info.stopError);
}

QDebug operator<<(QDebug debug, const ServiceEvent &event)
{
    const QByteArray retry = "restarts " + QByteArray::number(event.restarts) + ", wait "
                             + QByteArray::number(qint64(event.retryIn.count())) + " ms";
    return print(std::move(debug), "ServiceEvent", event.service, nameOf(event.kind), event.error,
                 retry.constData());
}

QDebug operator<<(QDebug debug, const UnfinishedService &unfinished)
{
    return print(std::move(debug), "Unfinished", unfinished.service,
                 unfinished.abandoned ? "abandoned" : "ended", unfinished.error);
}

QDebug operator<<(QDebug debug, const RestartPolicy &policy)
{
    const QDebugStateSaver saver(debug);
    return debug.nospace() << "RestartPolicy(" << policy.maxRestarts << " restarts, backoff "
                           << policy.initialBackoff.count() << " to " << policy.maxBackoff.count()
                           << " ms, reset after " << policy.resetInterval.count() << " ms, jitter "
                           << policy.jitter << ", threshold " << policy.healthFailureThreshold
                           << ", flapping at " << policy.flappingThreshold << ')';
}

QDebug operator<<(QDebug debug, const Outcome &outcome)
{
    const QDebugStateSaver saver(debug);
    debug.nospace() << "Outcome(" << nameOf(outcome.cause);
    if (!outcome.service.isEmpty())
        debug << ", " << outcome.service;
    if (outcome.error)
        debug << ", " << outcome.error;
    if (outcome.signalNumber != 0)
        debug << ", signal " << outcome.signalNumber;
    if (outcome.interrupted)
        debug << ", interrupted";
    for (const UnfinishedService &unfinished : outcome.unfinished)
        debug << ", " << unfinished;
    return debug << ')';
}

} // namespace Steward
