#pragma once

#include "services.h"

#include <QHash>

namespace Testing {

/// Records a controller's signals. Use it on the controller's thread.
class Recorder
{
public:
    explicit Recorder(const Controller &controller)
    {
        QObject::connect(&controller, &Controller::stateChanged, &m_receiver,
                         [this](Controller::State state) { note("controller", nameOf(state)); });
        QObject::connect(&controller, &Controller::serviceChanged, &m_receiver,
                         [this](const ServiceInfo &info) {
                             infos.append(info);
                             note(info.name, nameOf(info.state));
                         });
        QObject::connect(&controller, &Controller::serviceFailed, &m_receiver,
                         [this](const ServiceEvent &event) {
                             events.append(event);
                             order.append(event.service + " event " + nameOf(event.kind));
                         });
        QObject::connect(&controller, &Controller::healthChanged, &m_receiver,
                         [this] { order.append("health"); });
        QObject::connect(&controller, &Controller::stopped, &m_receiver,
                         [this] { order.append("stopped"); });
    }

    /// The states that a service went through, such as "Starting Running".
    QString transitions(const QString &name) const { return m_states.value(name).join(' '); }
    QString controllerStates() const { return transitions("controller"); }

    /// The kind and restart count of each event, such as "Retrying 1, Failed 1".
    QString failures() const
    {
        QStringList lines;
        for (const ServiceEvent &event : events)
            lines.append(nameOf(event.kind) + ' ' + QString::number(event.restarts));
        return lines.join(", ");
    }

    QStringList order; ///< Every signal, such as "db Running", "db event Failed" or "stopped".
    QList<ServiceInfo> infos;
    QList<ServiceEvent> events;

private:
    void note(const QString &name, const QString &state)
    {
        order.append(name + ' ' + state);
        QStringList &states = m_states[name];
        // A service may change without moving; the controller may not.
        if (name == "controller" || states.isEmpty() || states.last() != state)
            states.append(state);
    }

    QHash<QString, QStringList> m_states;
    QObject m_receiver;
};

} // namespace Testing
