#pragma once

// QML reaches an enumerator only through a type whose name has a capital, as in Health.Degraded.

#include <Steward/Outcome>
#include <Steward/ServiceEvent>
#include <Steward/ServiceInfo>

#include <QtQml/qqml.h>

namespace Steward::Qml {

// Lets tools resolve the properties whose types are the namespace's own enums.
namespace NamespaceForeign {
Q_NAMESPACE
QML_FOREIGN_NAMESPACE(Steward)
Q_CLASSINFO("QML.Element", "anonymous")
} // namespace NamespaceForeign

// Each enum is repeated here: three share one namespace, so that Health.Backoff would be valid too,
// and qmllint 6.4 finds none in a value type. ErrorKind is so named because JavaScript has Error.

namespace HealthEnum {
Q_NAMESPACE
QML_NAMED_ELEMENT(Health)
enum Value {
    Ok = int(Health::Ok),
    Degraded = int(Health::Degraded),
    Unhealthy = int(Health::Unhealthy),
};
Q_ENUM_NS(Value)
} // namespace HealthEnum

namespace ServiceStateEnum {
Q_NAMESPACE
QML_NAMED_ELEMENT(ServiceState)
enum Value {
    Pending = int(ServiceState::Pending),
    Starting = int(ServiceState::Starting),
    Running = int(ServiceState::Running),
    Backoff = int(ServiceState::Backoff),
    Stopping = int(ServiceState::Stopping),
    Stopped = int(ServiceState::Stopped),
    Completed = int(ServiceState::Completed),
    Failed = int(ServiceState::Failed),
    Abandoned = int(ServiceState::Abandoned),
    Waiting = int(ServiceState::Waiting),
    Off = int(ServiceState::Off),
};
Q_ENUM_NS(Value)
} // namespace ServiceStateEnum

namespace ImportanceEnum {
Q_NAMESPACE
QML_NAMED_ELEMENT(Importance)
enum Value {
    Optional = int(Importance::Optional),
    Required = int(Importance::Required),
    Critical = int(Importance::Critical),
};
Q_ENUM_NS(Value)
} // namespace ImportanceEnum

namespace OutcomeEnum {
Q_NAMESPACE
QML_NAMED_ELEMENT(Outcome)
enum Value {
    Stop = int(Outcome::Cause::Stop),
    Signal = int(Outcome::Cause::Signal),
    Parent = int(Outcome::Cause::Parent),
    Quit = int(Outcome::Cause::Quit),
    GaveUp = int(Outcome::Cause::GaveUp),
    Completed = int(Outcome::Cause::Completed),
};
Q_ENUM_NS(Value)
} // namespace OutcomeEnum

namespace ServiceEventEnum {
Q_NAMESPACE
QML_NAMED_ELEMENT(ServiceEvent)
enum Value {
    Retrying = int(ServiceEvent::Kind::Retrying),
    Failed = int(ServiceEvent::Kind::Failed),
    UnableToStart = int(ServiceEvent::Kind::UnableToStart),
};
Q_ENUM_NS(Value)
} // namespace ServiceEventEnum

namespace ErrorKindEnum {
Q_NAMESPACE
QML_NAMED_ELEMENT(ErrorKind)
enum Value {
    NoError = int(Error::Kind::NoError),
    Failure = int(Error::Kind::Failure),
    Permanent = int(Error::Kind::Permanent),
    Exception = int(Error::Kind::Exception),
    Cancelled = int(Error::Kind::Cancelled),
    Timeout = int(Error::Kind::Timeout),
    Unhealthy = int(Error::Kind::Unhealthy),
    RestartsExhausted = int(Error::Kind::RestartsExhausted),
    DependencyFailed = int(Error::Kind::DependencyFailed),
    PredecessorLive = int(Error::Kind::PredecessorLive),
    Unavailable = int(Error::Kind::Unavailable),
    InvalidConfiguration = int(Error::Kind::InvalidConfiguration),
    InvalidState = int(Error::Kind::InvalidState),
};
Q_ENUM_NS(Value)
} // namespace ErrorKindEnum

} // namespace Steward::Qml
