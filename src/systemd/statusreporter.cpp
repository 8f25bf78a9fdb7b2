#include "systemd/statusreporter.h"

#include "systemd/statusline.h"

#include <thread>

namespace Steward::Private {

namespace {

// So that a crash loop does not flood systemd.
constexpr Duration PauseBetweenReports{20};

} // namespace

StatusReporter::StatusReporter(const Controller &controller, std::shared_ptr<Announcer> announcer)
    : m_announcer(std::move(announcer)),
      m_feed(controller)
{
}

void StatusReporter::follow(const std::stop_token &done)
{
    const std::stop_callback wake(done, [this] { m_feed.wake(); });
    while (m_feed.wait() && !done.stop_requested()) {
        report();
        std::this_thread::sleep_for(PauseBetweenReports);
    }
}

void StatusReporter::report(const QList<ServiceInfo> &services)
{
    const std::lock_guard lock(m_mutex);
    const QList<News> taken = m_feed.take();
    for (const News &news : taken) {
        if (const auto *info = std::get_if<ServiceInfo>(&news.what))
            note(*info);
        else if (const auto *removal = std::get_if<News::Removal>(&news.what))
            m_services.remove(removal->service);
        else if (const auto *reports = std::get_if<News::Reports>(&news.what))
            m_reports = *reports;
        else if (const auto *state = std::get_if<Controller::State>(&news.what))
            m_state = *state;
        else if (std::holds_alternative<News::Gap>(news.what))
            m_services.clear();
    }
    for (const ServiceInfo &info : services)
        note(info);

    if (m_state >= Controller::State::Stopping) {
        m_announcer->beginShutdown();
        return;
    }
    // The report has the controller's own services, in order, and none of their children.
    QList<ServiceInfo> ownServices;
    for (const HealthEntry &entry : std::as_const(m_reports.status.entries)) {
        if (const auto info = m_services.constFind(entry.name); info != m_services.cend())
            ownServices.append(*info);
    }
    const bool showsProgress = !m_reports.readiness.healthy && m_announcer->isStarting();
    m_announcer->setStatus(statusLine(m_state, m_reports, ownServices,
                                      showsProgress ? Progress::Shown : Progress::Hidden));
}

void StatusReporter::note(const ServiceInfo &info)
{
    ServiceInfo &known = m_services[info.name];
    if (info.revision >= known.revision)
        known = info;
}

} // namespace Steward::Private
