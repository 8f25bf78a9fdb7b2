#pragma once

#include "graphreferee.h"
#include "referee.h"
#include "workreferee.h"

namespace Testing {

/// Plays the runtime, the services and the owner for one scenario, under the eye of a referee.
class Simulation
{
public:
    /// What happens is written to \a transcript, unless that is null.
    explicit Simulation(const Scenario &scenario, QStringList *transcript = nullptr);

    /// Plays the steps, shuts down, and lets all that hangs return. Throws a Violation.
    std::tuple<Referee::Milestones, GraphReferee::Milestones, WorkReferee::Milestones> play();

private:
    // The owner and the clock.
    void take(const Step &step);
    void add(const ServiceSpec &spec);
    void start(bool parentTokenIsSet);
    void stop(Outcome::Cause cause);
    void request(Action action, ServiceId id);
    void replaceFrom(ServiceId first);
    void detachUninstalled(QString name);
    void interrupt(ServiceId id, std::size_t variant);
    bool isAnyGivingUpPutOff() const;
    void pause(Duration length);
    void recover();
    void moveTo(Instant now);
    void waitUntil(Instant end);
    Instant nextDeadline() const;

    // The services and the runtime, in simulation_services.cpp.
    void misbehave(const Step &step, ServiceRecord &service);
    bool answer(ServiceId id, std::size_t variant, bool well, bool sparesRun);
    void submit(ServiceId id, std::size_t variant);
    void sweep();
    bool reportWork();
    void noteError(ServiceRecord &service, const Report &report);
    void noteCancellation(ServiceId id, RunRecord &run);
    void install(const Do::Install &effect);
    void answerCheck(CheckId id, Health health);
    bool settle(ServiceId id);
    void settleAll();
    void finishStart(ServiceRecord &service, const Report &report);
    void refuseThread(ServiceRecord &service);
    Report newError(std::size_t variant);
    template <class Event, class... Arguments>
    void deliver(RunId run, Event event, const Arguments &...arguments);
    void commit();
    void carryOut(const Effect &effect);

    // The words are put together only for a transcript.
    void say(const auto &words)
    {
        if (!m_transcript)
            return;
        const std::chrono::duration<double, std::milli> time = m_world.now - World::Zero;
        m_transcript->append(QString("%1 ms  %2").arg(time.count(), 9).arg(QString(words())));
    }

    const Scenario &m_scenario;
    QStringList *m_transcript;
    Machine m_machine;
    World m_world;
    Referee m_referee;
    GraphReferee m_graphReferee;
    WorkReferee m_workReferee;
    int m_errorCount = 0;
};

} // namespace Testing
