#include "narration.h"

#include <Steward/ServiceGroup>

#include <QDebug>

namespace Testing {

namespace {

template <class... Cases>
struct Overloaded : Cases...
{
    using Cases::operator()...;
};
template <class... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

QString text(std::optional<Duration> duration)
{
    if (!duration)
        return "unset";
    return duration == Duration::max() ? "for ever" : QString::number(duration->count()) + " ms";
}

QString describe(const ServiceSpec &spec)
{
    QStringList words{nameOf(spec.importance)};
    for (const auto &[isSet, word] : {std::pair(spec.hasRun, "run"),
                                      {spec.hasStop, "stop"},
                                      {spec.hasStatus, "status"},
                                      {spec.hasLiveness, "liveness"},
                                      {spec.hasReadiness, "readiness"},
                                      {spec.borrowsThread, "borrowed thread"},
                                      {spec.runToCompletion, "runToCompletion"},
                                      {spec.takesCalls, "takes calls"},
                                      {spec.stopsAtOnceOnFailure, "stopsAtOnceOnFailure"},
                                      {!spec.autoStart, "no autoStart"}}) {
        if (isSet)
            words << word;
    }
    if (!spec.dependsOn.isEmpty())
        words << "depends on " + spec.dependsOn.join(' ');
    words << "probeInterval " + text(spec.probeInterval)
          << "probeTimeout " + text(spec.probeTimeout) << "startTimeout " + text(spec.startTimeout)
          << "stopTimeout " + text(spec.stopTimeout) << QDebug::toString(spec.policy);
    return "service " + spec.name + ": " + words.join(", ");
}

} // namespace

QString describe(ProbeKind kind)
{
    return std::array{"status", "liveness", "readiness"}.at(std::size_t(kind));
}

QString describe(const Error &error)
{
    return error ? nameOf(error.kind()) + " (" + error.message() + ')' : QString("success");
}

QStringList describeSettings(const Scenario &scenario)
{
    const GroupSpec &group = scenario.group;
    QStringList options{"shutdownTimeout " + text(group.shutdownTimeout)};
    if (group.stopOnGiveUp)
        options << "stopOnGiveUp";
    if (group.completion == GroupSpec::Completion::All)
        options << "completion All";
    if (group.maxChildren != GroupSpec().maxChildren)
        options << "maxChildren " + QString::number(group.maxChildren);

    const bool isController = group.kind == GroupSpec::Kind::Controller;
    QStringList lines{(isController ? "Controller: " : "Supervisor: ") + options.join(", ")};
    for (const ServiceSpec &service : scenario.services)
        lines << describe(service);
    for (const CheckSpec &check : scenario.checks) {
        lines << QString("check %1: interval %2, timeout %3")
                     .arg(check.name, text(check.interval), text(check.timeout));
    }
    return lines;
}

QString describe(const Effect &effect, const std::function<QString(ServiceId)> &serviceName)
{
    const auto about = [&](const QString &what, ServiceId id) -> QString {
        return what + ' ' + serviceName(id);
    };
    const Overloaded describeOne{
        [&](const Do::Launch &e) { return about("launch", e.run.service); },
        [&](const Do::Cancel &e) {
            return about("cancel, for " + nameOf(e.reason) + ',', e.run.service);
        },
        [&](const Do::Leave &e) { return about("end the dependants of", e.run.service); },
        [&](const Do::Stop &e) { return about("stop", e.run.service); },
        [&](const Do::CleanUp &e) { return about("clean up", e.run.service); },
        [&](const Do::Poll &e) {
            return about("poll " + describe(e.probe) + " of", e.run.service);
        },
        [&](const Do::EndThread &e) { return about("end the thread of", e.service); },
        [](const Do::Install &e) -> QString { return "install " + e.name; },
        [](const Do::Discard &e) -> QString { return "discard " + e.name; },
        [&](const Do::SteerWork &e) {
            const std::array runs{"running", "coming", "not started", "not coming"};
            return about(QString("%1 work, with a run %2, for")
                             .arg(e.order.executes ? "execute" : "hold",
                                  runs.at(std::size_t(e.order.availability))),
                         e.service);
        },
        [&](const Do::DropWork &e) { return about("drop the work of", e.service); },
        [&](const Do::Abandon &e) { return about("abandon", e.service); },
        [](const Do::RunCheck &e) { return QString("run check %1").arg(e.check); },
        [](const Tell::Changed &e) {
            return QString("%1 is %2, %3")
                .arg(e.info->name, nameOf(e.info->state), nameOf(e.info->health));
        },
        [](const Tell::Failed &e) { return QDebug::toString(e.event); },
        [](const Tell::Trouble &e) { return e.name + " is in trouble: " + describe(e.error); },
        [](const Tell::Detached &e) { return "detach gives " + describe(e.result); },
        [](const Tell::SwitchedOff &e) { return "stopService gives " + describe(e.result); },
        [](const Tell::Removed &e) { return e.name + " is removed"; },
        [](const Tell::StateChanged &e) {
            return "the owner is " + nameOf(ServiceGroup::State(e.state));
        },
        [](const Tell::Refreshed &e) { return QString("refresh %1 is answered").arg(e.upTo); },
        [](const Tell::Stopped &e) { return QDebug::toString(e.outcome); },
        [](const auto &) { return QString(); }};
    return std::visit<QString>(describeOne, effect);
}

} // namespace Testing
