#include "logger.h"

#include "services/reader.h"
#include "services/summary.h"

using namespace std::chrono_literals;

// Progress never extends a shutdown, so the time limit allows for a save on a slow disk.
// handleSignals also ignores SIGPIPE, which hiredis would raise on a broken connection.
Logger::Logger(const ServerSettings &settings)
    : m_settings(settings),
      m_controller({.shutdownTimeout = 30s, .handleSignals = true})
{
}

Steward::Error Logger::addServices(const QString &databaseFile)
{
    Steward::Service database =
        m_database.service("database", [=] { return std::make_unique<Database>(databaseFile); });

    const Steward::Handle<Summary> totals;
    totals.connect(&Summary::updated, this, &Logger::summarized);
    const auto start = [](Summary &summary, Steward::Context context) {
        context.every(500ms, [&summary] { return summary.update(); });
        return summary.update();
    };
    // Unless the database has failed, it is still there: a dependency ends after its dependants.
    const auto stop = [](Summary &summary, QDeadlineTimer) { return summary.update(); };
    Steward::Service summary = totals.service(
        "summary", [this] { return std::make_unique<Summary>(m_database); }, {start, stop});
    summary.dependsOn = {"database"};

    // Each run takes the settings afresh.
    Steward::Service reader = Steward::workerService(
        "reader", [this] { return std::make_unique<Reader>(settings(), m_database); });
    reader.dependsOn = {"database"};

    // At quit they stop in reverse, so the summary counts the reader's last samples.
    for (Steward::Service service : {database, summary, reader}) {
        service.restartPolicy.maxRestarts = Steward::RestartPolicy::Unlimited;
        if (Steward::Error error = m_controller.addService(service))
            return error;
    }
    return {};
}

ServerSettings Logger::settings() const
{
    const QMutexLocker lock(&m_mutex);
    return m_settings;
}

void Logger::setSettings(const ServerSettings &settings)
{
    {
        const QMutexLocker lock(&m_mutex);
        m_settings = settings;
    }
    // This also revives a reader that gave up on a wrong password. One that is off stays off.
    if (m_controller.serviceInfo("reader")->canRestart)
        (void)m_controller.restartService("reader");
}
