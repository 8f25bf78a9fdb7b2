#include "statuslabel.h"

using Steward::Controller;
using Steward::Health;
using Steward::ServiceInfo;
using Steward::ServiceState;

namespace {

// A service that was asked to stop is Degraded too, which is no fault.
bool isFaulty(const ServiceInfo &service)
{
    return service.health == Health::Unhealthy
           || (service.health == Health::Degraded && service.state == ServiceState::Running);
}

// For example "database: disk is full (holding up summary, reader)".
QString describe(const ServiceInfo &cause, const QList<ServiceInfo> &services)
{
    QStringList blocked;
    for (const ServiceInfo &service : services) {
        if (service.blockedBy == cause.name)
            blocked.append(service.name);
    }
    const QString text = cause.name + ": " + cause.healthMessage;
    return blocked.isEmpty() ? text : text + " (holding up " + blocked.join(", ") + ')';
}

} // namespace

StatusLabel::StatusLabel(const Controller *controller) : m_controller(controller)
{
    setTextFormat(Qt::PlainText); // An error may quote a host, a file or the server.
    setWordWrap(true);
    setMargin(6);
    setAutoFillBackground(true);
    connect(controller, &Controller::serviceChanged, this, &StatusLabel::refresh);
    connect(controller, &Controller::stateChanged, this, &StatusLabel::refresh);
    refresh();
}

void StatusLabel::refresh()
{
    const QList<ServiceInfo> services = m_controller->services();
    bool isDisconnected = false;
    bool isLogging = true;
    for (const ServiceInfo &service : services) {
        if (isFaulty(service) && service.blockedBy.isEmpty() && !service.switchedOff)
            return display(Red, describe(service, services));
        isDisconnected = isDisconnected || service.switchedOff;
        isLogging = isLogging && service.state == ServiceState::Running;
    }

    if (m_controller->state() >= Controller::State::Stopping)
        display(Grey, "Quitting…");
    else if (isDisconnected)
        display(Grey, "Disconnected");
    else if (isLogging)
        display(Green, "Logging");
    else
        display(Grey, "Starting…");
}

void StatusLabel::display(const QColor &color, const QString &text)
{
    QPalette colors = palette();
    colors.setColor(QPalette::Window, color);
    colors.setColor(QPalette::WindowText, Qt::white);
    setPalette(colors);
    setText(text);
}
