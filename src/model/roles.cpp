#include "model/roles.h"

#include "values/text.h"

#include <Steward/servicemodel.h>

namespace Steward::Roles {

namespace {

QString stateText(ServiceState state)
{
    switch (state) {
    case ServiceState::Pending:
        return ServiceModel::tr("Pending");
    case ServiceState::Starting:
        return ServiceModel::tr("Starting");
    case ServiceState::Running:
        return ServiceModel::tr("Running");
    case ServiceState::Backoff:
        return ServiceModel::tr("Backoff");
    case ServiceState::Stopping:
        return ServiceModel::tr("Stopping");
    case ServiceState::Stopped:
        return ServiceModel::tr("Stopped");
    case ServiceState::Completed:
        return ServiceModel::tr("Completed");
    case ServiceState::Failed:
        return ServiceModel::tr("Failed");
    case ServiceState::Waiting:
        return ServiceModel::tr("Waiting");
    case ServiceState::Off:
        return ServiceModel::tr("Off");
    case ServiceState::Abandoned:
        break;
    }
    return ServiceModel::tr("Abandoned");
}

template <auto Field>
QVariant field(const ServiceInfo &info)
{
    return QVariant::fromValue(info.*Field);
}

template <auto Field>
QVariant text(const ServiceInfo &info)
{
    return Detail::shortened(info.*Field);
}

QStringList eachShortened(QStringList texts)
{
    for (QString &text : texts)
        text = Detail::shortened(text);
    return texts;
}

// Error::message() would join the whole texts, which may be megabytes long.
template <auto Field>
QVariant message(const ServiceInfo &info)
{
    return Detail::shortened(eachShortened((info.*Field).chain()).join(u": "));
}

QVariant errorChain(const ServiceInfo &info)
{
    return eachShortened(info.error.chain());
}

QVariant dependsOn(const ServiceInfo &info)
{
    return eachShortened(info.dependsOn);
}

// A QVariantList, which QML reads whether or not the application imports Steward.
QVariant history(const ServiceInfo &info)
{
    QVariantList entries;
    entries.reserve(info.history.size());
    for (const HistoryEntry &entry : info.history)
        entries.append(QVariant::fromValue(entry));
    return entries;
}

QVariant restartDeadline(const ServiceInfo &info)
{
    return info.state == ServiceState::Backoff ? QVariant::fromValue(info.restartDeadline)
                                               : QVariant();
}

struct RoleDescription
{
    ServiceModel::Role role;
    const char *name;
    QVariant (*value)(const ServiceInfo &);
};

// In the order of ServiceModel::Role.
constexpr auto Descriptions = std::to_array<RoleDescription>({
    {ServiceModel::NameRole, "name", text<&ServiceInfo::name>},
    {ServiceModel::StateRole, "state", field<&ServiceInfo::state>},
    {ServiceModel::StateTextRole, "stateText",
     [](const ServiceInfo &info) { return QVariant(stateText(info.state)); }},
    {ServiceModel::HealthRole, "health", field<&ServiceInfo::health>},
    {ServiceModel::HealthMessageRole, "healthMessage", text<&ServiceInfo::healthMessage>},
    {ServiceModel::RestartCountRole, "restartCount", field<&ServiceInfo::restartCount>},
    {ServiceModel::TotalRestartsRole, "totalRestarts", field<&ServiceInfo::totalRestarts>},
    {ServiceModel::ErrorTextRole, "errorText", message<&ServiceInfo::error>},
    {ServiceModel::LastStartedRole, "lastStarted", field<&ServiceInfo::lastStarted>},
    {ServiceModel::LastStoppedRole, "lastStopped", field<&ServiceInfo::lastStopped>},
    {ServiceModel::NextRestartRole, "nextRestart", field<&ServiceInfo::nextRestart>},
    {ServiceModel::CanRestartRole, "canRestart", field<&ServiceInfo::canRestart>},
    {ServiceModel::ErrorChainRole, "errorChain", errorChain},
    {ServiceModel::StopErrorTextRole, "stopErrorText", message<&ServiceInfo::stopError>},
    {ServiceModel::HistoryRole, "history", history},
    {ServiceModel::RestartDeadlineRole, "restartDeadline", restartDeadline},
    {ServiceModel::DependsOnRole, "dependsOn", dependsOn},
    {ServiceModel::BlockedByRole, "blockedBy", text<&ServiceInfo::blockedBy>},
    {ServiceModel::SwitchedOffRole, "switchedOff", field<&ServiceInfo::switchedOff>},
    {ServiceModel::CanSwitchRole, "canSwitch", field<&ServiceInfo::canSwitch>},
    {ServiceModel::ProgressTextRole, "progressText", text<&ServiceInfo::progressText>},
    {ServiceModel::ProgressRole, "progress", field<&ServiceInfo::progress>},
    {ServiceModel::ProgressReportsRole, "progressReports", field<&ServiceInfo::progressReports>},
    {ServiceModel::ReadyRole, "ready", field<&ServiceInfo::ready>},
});

} // namespace

QVariant value(const ServiceInfo &info, int role)
{
    const auto place = std::size_t(role) - ServiceModel::NameRole;
    return place < Descriptions.size() ? Descriptions[place].value(info) : QVariant();
}

QList<int> changed(const ServiceInfo &before, const ServiceInfo &after)
{
    QList<int> roles;
    for (const RoleDescription &role : Descriptions) {
        if (role.value(before) != role.value(after))
            roles.append(role.role);
    }
    return roles;
}

QHash<int, QByteArray> names()
{
    QHash<int, QByteArray> all{{Qt::DisplayRole, QByteArrayLiteral("display")}};
    for (const RoleDescription &role : Descriptions)
        all.insert(role.role, QByteArray(role.name));
    return all;
}

} // namespace Steward::Roles
