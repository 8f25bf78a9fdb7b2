#include "machine/group/jobtracker.h"

namespace Steward::Private {

void JobTracker::noteCompleted(const ServiceMachine &job)
{
    m_jobs.at(job.id()).isDone = true;
    m_latestCompleted = job.spec().name;
}

std::optional<Outcome> JobTracker::triggerAfter(const ServiceMachine &job) const
{
    if (areDone())
        return Outcome{Outcome::Cause::Completed, m_latestCompleted};
    if (std::ranges::all_of(m_jobs, [](const auto &entry) { return entry.second.hasFailed(); }))
        return Outcome{Outcome::Cause::GaveUp, job.spec().name, job.info().error};
    return std::nullopt;
}

bool JobTracker::areDone() const
{
    // An Optional job that has failed for good must not keep the controller running for ever.
    const auto isSettled = [](const auto &entry) {
        const Job &job = entry.second;
        return job.isDone
               || (job.service.spec().importance == Importance::Optional && job.hasFailed());
    };
    return !m_latestCompleted.isEmpty()
           && (m_completion == GroupSpec::Completion::First
               || std::ranges::all_of(m_jobs, isSettled));
}

} // namespace Steward::Private
