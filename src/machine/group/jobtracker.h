#pragma once

#include "machine/service/servicemachine.h"

#include <map>

namespace Steward::Private {

// A controller's jobs, the services that run to completion, and whether they are done.
class JobTracker
{
public:
    explicit JobTracker(GroupSpec::Completion completion) : m_completion(completion) { }

    // The service has to outlive the tracker's use.
    void add(const ServiceMachine &job) { m_jobs.emplace(job.id(), Job{job}); }
    void noteCompleted(const ServiceMachine &job);

    // After an event of that job: the trigger, if the jobs are done or none can be.
    std::optional<Outcome> triggerAfter(const ServiceMachine &job) const;
    // As Outcome::interrupted.
    bool areInterrupted() const { return !m_jobs.empty() && !areDone(); }

private:
    struct Job
    {
        const ServiceMachine &service;
        bool isDone = false;

        bool hasFailed() const
        {
            return service.info().state == ServiceState::Failed
                   && !service.failures().isGivingUpPutOff();
        }
    };

    bool areDone() const;

    const GroupSpec::Completion m_completion;
    std::map<ServiceId, Job> m_jobs;
    QString m_latestCompleted; // empty until one has
};

} // namespace Steward::Private
