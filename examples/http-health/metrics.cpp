#include "metrics.h"

#include <QMetaEnum>

#include <optional>

namespace {

QByteArray label(const QByteArray &name, const QString &value)
{
    constexpr qsizetype LongestValue = 4096;
    QByteArray escaped = value.left(LongestValue).toUtf8();
    escaped.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n");
    return name + "=\"" + escaped + '"';
}

/// The samples of one metric, which the format wants in one group.
class Metric
{
public:
    Metric(const QByteArray &name, const QByteArray &type, const QByteArray &help)
        : m_name(name),
          m_text("# HELP " + name + ' ' + help + "\n# TYPE " + name + ' ' + type + '\n')
    {
    }

    void add(qint64 value, const QByteArrayList &labels = {})
    {
        m_text += m_name;
        if (!labels.isEmpty())
            m_text += '{' + labels.join(',') + '}';
        m_text += ' ' + QByteArray::number(value) + '\n';
    }

    /// Adds 1 for \a current and 0 for each other value, so that no series comes and goes.
    template <class Enum>
    void addEnum(const QByteArray &owner, const QByteArray &labelName, std::optional<Enum> current)
    {
        const QMetaEnum values = QMetaEnum::fromType<Enum>();
        for (int i = 0; i < values.keyCount(); ++i) {
            const QString key = QString::fromLatin1(values.key(i)).toLower();
            add(current == Enum(values.value(i)), {owner, label(labelName, key)});
        }
    }

    QByteArray text() const { return m_text; }

private:
    QByteArray m_name;
    QByteArray m_text;
};

/// Until there is an answer, the reports assume Ok. A graph should not show that as a finding.
std::optional<Steward::Health> knownHealth(const Steward::HealthEntry &check)
{
    return check.pending ? std::nullopt : std::optional(check.health);
}

/// Likewise for a service that is not running yet, or is switched off.
std::optional<Steward::Health> knownHealth(const Steward::ServiceInfo &service)
{
    using enum Steward::ServiceState;
    const bool assumed = service.health == Steward::Health::Ok
                         && (service.state == Pending || service.state == Waiting
                             || service.state == Starting || service.state == Off);
    return assumed ? std::nullopt : std::optional(service.health);
}

} // namespace

QByteArray metrics(const Steward::Controller &controller)
{
    Metric ready("steward_ready", "gauge", "1 if the application can take work.");
    ready.add(controller.isReady());
    Metric live("steward_live", "gauge", "1 if the process is worth keeping.");
    live.add(controller.isLive());

    Metric state("steward_service_state", "gauge", "1 for the state that the service is in.");
    Metric health("steward_service_health", "gauge", "1 for the health that the service has.");
    Metric restarts("steward_service_restarts_total", "counter", "Restarts of the service.");
    const QList<Steward::ServiceInfo> services = controller.services();
    for (const Steward::ServiceInfo &service : services) {
        const QByteArray owner = label("service", service.name);
        state.addEnum(owner, "state", std::optional(service.state));
        health.addEnum(owner, "health", knownHealth(service));
        restarts.add(service.totalRestarts, {owner});
    }

    Metric checkHealth("steward_check_health", "gauge", "1 for the health that the check found.");
    const QList<Steward::HealthEntry> checks = controller.checks();
    for (const Steward::HealthEntry &check : checks)
        checkHealth.addEnum(label("check", check.name), "health", knownHealth(check));

    return ready.text() + live.text() + state.text() + health.text() + restarts.text()
           + checkHealth.text();
}
