#pragma once

// The core links Qt Core alone, so its types are declared to QML from here.

#include <Steward/AbstractLogbook>
#include <Steward/Controller>
#include <Steward/HealthSummary>
#include <Steward/ServiceModel>
#include <Steward/ServiceTreeModel>
#include <Steward/ServiceWatcher>
#include <Steward/Supervisor>

#include <QtQml/qqml.h>

namespace Steward::Qml {

// Without this, qmllint 6.4 cannot resolve any model of a module that links Qt Quick.
struct ItemModelForeign
{
    Q_GADGET
    QML_FOREIGN(QAbstractItemModel)
    QML_ANONYMOUS
};

struct AbstractLogbookForeign
{
    Q_GADGET
    QML_FOREIGN(Steward::AbstractLogbook)
    QML_NAMED_ELEMENT(AbstractLogbook)
    QML_UNCREATABLE("Make a Logbook in C++.")
};

struct ServiceGroupForeign
{
    Q_GADGET
    QML_FOREIGN(Steward::ServiceGroup)
    QML_NAMED_ELEMENT(ServiceGroup)
    QML_UNCREATABLE("Make a Controller or a Supervisor in C++.")
};

struct ControllerForeign
{
    Q_GADGET
    QML_FOREIGN(Steward::Controller)
    QML_NAMED_ELEMENT(Controller)
    QML_UNCREATABLE("Make the Controller in C++, where its services are added.")
};

struct SupervisorForeign
{
    Q_GADGET
    QML_FOREIGN(Steward::Supervisor)
    QML_NAMED_ELEMENT(Supervisor)
    QML_UNCREATABLE("Make the Supervisor in C++, where its children are attached.")
};

struct ServiceModelForeign
{
    Q_GADGET
    QML_FOREIGN(Steward::ServiceModel)
    QML_NAMED_ELEMENT(ServiceModel)
};

struct ServiceTreeModelForeign
{
    Q_GADGET
    QML_FOREIGN(Steward::ServiceTreeModel)
    QML_NAMED_ELEMENT(ServiceTreeModel)
};

struct ServiceWatcherForeign
{
    Q_GADGET
    QML_FOREIGN(Steward::ServiceWatcher)
    QML_NAMED_ELEMENT(ServiceWatcher)
};

struct HealthSummaryForeign
{
    Q_GADGET
    QML_FOREIGN(Steward::HealthSummary)
    QML_NAMED_ELEMENT(HealthSummary)
};

struct CheckResultForeign
{
    Q_GADGET
    QML_FOREIGN(Steward::CheckResult)
    QML_VALUE_TYPE(checkResult)
};

struct ErrorForeign
{
    Q_GADGET
    QML_FOREIGN(Steward::Error)
    QML_VALUE_TYPE(error)
};

struct HealthEntryForeign
{
    Q_GADGET
    QML_FOREIGN(Steward::HealthEntry)
    QML_VALUE_TYPE(healthEntry)
};

struct HealthReportForeign
{
    Q_GADGET
    QML_FOREIGN(Steward::HealthReport)
    QML_VALUE_TYPE(healthReport)
};

struct HistoryEntryForeign
{
    Q_GADGET
    QML_FOREIGN(Steward::HistoryEntry)
    QML_VALUE_TYPE(historyEntry)
};

struct OutcomeForeign
{
    Q_GADGET
    QML_FOREIGN(Steward::Outcome)
    QML_VALUE_TYPE(outcome)
};

struct ServiceEventForeign
{
    Q_GADGET
    QML_FOREIGN(Steward::ServiceEvent)
    QML_VALUE_TYPE(serviceEvent)
};

struct ServiceInfoForeign
{
    Q_GADGET
    QML_FOREIGN(Steward::ServiceInfo)
    QML_VALUE_TYPE(serviceInfo)
};

struct UnfinishedServiceForeign
{
    Q_GADGET
    QML_FOREIGN(Steward::UnfinishedService)
    QML_VALUE_TYPE(unfinishedService)
};

} // namespace Steward::Qml
