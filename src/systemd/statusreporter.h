#pragma once

#include "systemd/announcer.h"

#include <Steward/controller.h>
#include <Steward/newsfeed.h>

#include <QHash>

namespace Steward::Private {

// Keeps STATUS= current, and announces the shutdown. It knows the controller by its news alone, so
// it needs neither the controller's thread nor the object. Safe on any thread.
class StatusReporter
{
public:
    StatusReporter(const Controller &controller, std::shared_ptr<Announcer> announcer);

    // Reports each change, until `done` fires.
    void follow(const std::stop_token &done);
    // Reports now. Progress is no news, so it is taken from `services`.
    void report(const QList<ServiceInfo> &services = {});

private:
    void note(const ServiceInfo &info);

    const std::shared_ptr<Announcer> m_announcer;
    NewsFeed m_feed;

    std::mutex m_mutex; // guards everything below, and keeps the reports in order
    Controller::State m_state = Controller::State::NeverStarted;
    News::Reports m_reports;
    QHash<QString, ServiceInfo> m_services;
};

} // namespace Steward::Private
