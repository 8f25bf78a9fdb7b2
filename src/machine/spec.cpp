#include "machine/spec.h"

using namespace Qt::StringLiterals;

namespace Steward::Private {

namespace {

struct Rule
{
    bool broken;
    QStringView complaint;
};

Error firstBroken(QStringView kind, const QString &name, std::initializer_list<Rule> rules)
{
    for (const Rule &rule : rules) {
        if (!rule.broken)
            continue;
        const QString folder = name.isEmpty() ? kind.toString() : u"%1 '%2'"_s.arg(kind, name);
        return {Error::Kind::InvalidConfiguration, u"%1: %2"_s.arg(folder, rule.complaint)};
    }
    return {};
}

bool notPositive(std::optional<Duration> duration)
{
    return duration && *duration <= Duration::zero();
}

Error validatePolicy(const ServiceSpec &service)
{
    const RestartPolicy &policy = service.policy;
    const RestartPolicy withoutBackoff{.healthFailureThreshold = policy.healthFailureThreshold,
                                       .flappingThreshold = policy.flappingThreshold};
    return firstBroken(
        u"service", service.name,
        {
            {policy.maxRestarts < RestartPolicy::Unlimited,
             u"maxRestarts is negative; use a count or RestartPolicy::Unlimited"},
            {policy.initialBackoff < Duration::zero(),
             u"initialBackoff is negative; use 0 for no wait"},
            {policy.maxBackoff < policy.initialBackoff,
             u"maxBackoff is below initialBackoff; raise maxBackoff"},
            {notPositive(policy.resetInterval), u"resetInterval must be positive"},
            {!(policy.jitter >= 0 && policy.jitter <= 1), u"jitter must be from 0 to 1"},
            {policy.healthFailureThreshold < 0,
             u"healthFailureThreshold is negative; use 0 for none"},
            {policy.flappingThreshold < 0 || policy.flappingThreshold > MostFailuresCounted,
             u"flappingThreshold must be from 1 to 1000, or 0 for none"},
            {policy.maxRestarts == 0 && policy != withoutBackoff,
             u"initialBackoff, maxBackoff, resetInterval and jitter do nothing while maxRestarts "
             u"is 0; set maxRestarts to a count or RestartPolicy::Unlimited"},
            {policy.healthFailureThreshold > 0 && service.hasRun && !service.hasStatus,
             u"healthFailureThreshold has nothing to count in a service with run; add a status "
             u"probe"},
            {policy.maxRestarts != 0 && !service.noRestartReason.isEmpty(),
             QString(u"maxRestarts must stay 0: "_s + service.noRestartReason)},
        });
}

} // namespace

Error validate(const GroupSpec &group)
{
    return firstBroken(
        u"options", {},
        {
            {notPositive(group.shutdownTimeout), u"shutdownTimeout must be positive"},
            {group.maxChildren <= 0, u"maxChildren must be positive"},
        });
}

Error validate(const ServiceSpec &service, GroupSpec::Kind owner)
{
    const bool isChild = owner == GroupSpec::Kind::Supervisor;
    const bool hasCallback = service.hasStart || service.hasRun || service.hasStop
                             || service.hasStatus || service.hasLiveness || service.hasReadiness;
    const Error error = firstBroken(
        u"service", service.name,
        {
            {service.name.isEmpty(), u"name is empty; give each service a name of its own"},
            {!hasCallback, u"it has no callback; set start, run, stop or a probe"},
            {notPositive(service.probeInterval), u"probeInterval must be positive"},
            {notPositive(service.probeTimeout), u"probeTimeout must be positive"},
            {notPositive(service.startTimeout), u"startTimeout must be positive, or left unset"},
            {notPositive(service.stopTimeout), u"stopTimeout must be positive, or left unset"},
            {isChild && service.importance != Importance::Required,
             u"importance has no meaning for a Supervisor's child; leave it unset, or add the "
             u"service to a Controller"},
            {isChild && service.runToCompletion,
             u"runToCompletion has no meaning for a Supervisor's child; leave it unset, or add the "
             u"service to a Controller"},
            {service.hasRun && service.hasBuiltIn,
             u"run would block the event loop that this kind of service lives in; leave run unset, "
             u"and put that work in a service of its own"},
            {service.runToCompletion && !service.hasRun && !service.canComplete,
             u"runToCompletion needs run; set run, or for a process successCodes"},
            {service.hasRun && service.borrowsThread,
             u"run would block the borrowed thread; leave thread unset, or use start"},
            {!service.dependsOn.isEmpty() && !service.noRestartReason.isEmpty(),
             QString(
                 u"dependsOn must stay empty, as a dependant is restarted with its dependency: "_s
                 + service.noRestartReason)},
            {!service.autoStart && !service.noRestartReason.isEmpty(),
             QString(u"autoStart must stay true: "_s + service.noRestartReason)},
        });
    return error ? error : validatePolicy(service);
}

Error validate(const CheckSpec &check)
{
    return firstBroken(
        u"health check", check.name,
        {
            {check.name.isEmpty(), u"name is empty; give each check a name of its own"},
            {!check.hasFunction, u"check is empty; set it to a function"},
            {notPositive(check.interval), u"interval must be positive"},
            {notPositive(check.timeout), u"timeout must be positive"},
        });
}

} // namespace Steward::Private
