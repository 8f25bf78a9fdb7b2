#pragma once

// Plays the runtime for a Machine: it keeps simulated time, answers effects as scripts say, and
// writes each effect to a log as "<milliseconds> <topic> <details>".

#include "queuemodel.h"

#include "machine/group/machine.h"

#include <Steward/ServiceGroup>

#include <QMetaEnum>

#include <functional>

namespace Testing {

using namespace std::chrono_literals;
using namespace Steward;
using namespace Steward::Private;

inline constexpr Duration Forever = Duration::max();

/// How one run of a service goes.
struct Attempt
{
    Duration startTakes{};
    Error startError{};
    Duration diesAfter = Forever; ///< Counted from a clean start.
    Duration stopTakes{};
    Error stopError{};
    Duration probeTakes{};
    Duration threadEndTakes{};
    /// One letter for each poll: Ok, Degraded, Unhealthy or Throws. The last one repeats.
    QString statuses = "O";
};

class Driver
{
public:
    explicit Driver(const GroupSpec &options = {}, quint32 seed = 1) : m_machine(options, seed)
    {
        setTime(0ms);
    }

    /// Adds a service with `start` and `stop`. The last of the attempts repeats.
    void add(ServiceSpec spec, const QList<Attempt> &attempts = {Attempt()})
    {
        spec.hasStart = spec.hasStop = true;
        m_attempts.insert(spec.name, attempts);
        request([&](Machine &machine) { return machine.add(spec); });
    }

    void start() { act(&Machine::start); }

    void stop()
    {
        act([](Machine &machine) { machine.stop({}); });
    }

    void restart(const QString &name)
    {
        request([&](Machine &machine) { return machine.restart(name); });
    }

    void detach(const QString &name)
    {
        request([&](Machine &machine) { return machine.detach(name); });
    }

    /// Offers work to a service that takes calls. It does one piece at a time.
    void submit(const QString &name, const Piece &piece)
    {
        if (!script(m_machine.find(name)->id()).queue.submit(piece, m_machine.now().awake))
            write({"refused", "work"});
        runUntil(m_now);
    }

    /// Gives the machine an event now, and settles all that follows without time passing.
    void act(const std::function<void(Machine &)> &event)
    {
        event(m_machine);
        runUntil(m_now);
    }

    /// Visits every answer and deadline up to \a end. At one instant, answers come first.
    void runUntil(Duration end)
    {
        for (int stepsInPlace = 0;; ++stepsInPlace) {
            while (!m_machine.effects().empty() || moveWork()) {
                for (const Effect &effect : std::exchange(m_machine.effects(), {}))
                    std::visit([this](const auto &each) { carryOut(each); }, effect);
            }

            const Duration answerAt = m_answers.empty() ? Forever : m_answers.begin()->first;
            const Duration next = std::max(m_now, std::min(answerAt, nextDeadline()));
            if (next > end)
                break;
            if (next > m_now)
                stepsInPlace = 0;
            else if (stepsInPlace > 100'000)
                qFatal("The machine spins at %lld ms", qint64(m_now.count()));

            setTime(next);
            if (answerAt <= next)
                m_answers.extract(m_answers.begin()).mapped()();
            else
                tick();
        }
        setTime(end);
    }

    /// Freezes the whole process. The timer wakes before any callback, which is the worst order.
    void pause(Duration length)
    {
        for (auto &[due, answer] : std::exchange(m_answers, {}))
            m_answers.emplace(due + length, std::move(answer));
        setTime(m_now + length);
        act(&Machine::tick);
    }

    void shiftWallClock(Duration by)
    {
        m_wallAtZero = m_wallAtZero.addMSecs(by.count());
        setTime(m_now);
        act(&Machine::tick);
    }

    const Machine &machine() const { return m_machine; }
    const QList<ServiceEvent> &events() const { return m_events; }

    /// The earliest deadline on either monotonic clock, or Forever.
    Duration nextDeadline() const
    {
        const Deadlines deadlines = m_machine.deadlines();
        return sinceZero(std::min(deadlines.real, deadlines.schedule));
    }

    /// The lines for the given topics, which are separated by spaces.
    QStringList log(const QString &topics) const
    {
        const QStringList wanted = topics.split(' ');
        QStringList lines = m_log;
        lines.removeIf(
            [&](const QString &line) { return !wanted.contains(line.split(' ').at(1)); });
        return lines;
    }

private:
    struct Script
    {
        QString name;
        QList<Attempt> attempts;
        qsizetype polls = 0;
        ServiceState state = ServiceState::Pending;
        QueueModel queue{};
    };

    static constexpr Instant Zero{1h};

    static Duration sinceZero(Instant instant)
    {
        return instant == Never ? Forever : std::chrono::ceil<Duration>(instant - Zero);
    }

    static QString text(Duration duration)
    {
        return duration == Forever ? "never" : QString::number(duration.count());
    }

    static QString text(const Error &error)
    {
        return text(error.kind()) + (error.cause() ? '/' + text(error.cause()) : QString());
    }

    template <class Enum>
    static QString text(Enum value)
    {
        return QMetaEnum::fromType<Enum>().valueToKey(int(value));
    }

    void setTime(Duration now)
    {
        m_now = now;
        m_machine.setTime({Zero + now, Zero + now, m_wallAtZero.addMSecs(now.count())});
    }

    void request(const std::function<Error(Machine &)> &call)
    {
        if (const Error refusal = call(m_machine))
            write({"refused", text(refusal)});
        runUntil(m_now);
    }

    void tick()
    {
        for (Script &service : m_scripts)
            service.queue.sweep(m_machine.now().awake);
        m_machine.tick();
    }

    // Makes one report, or begins one piece of work. Returns whether there was either.
    bool moveWork()
    {
        Instant nextTimeout = Never;
        for (const ServiceId id : m_withQueues) {
            QueueModel &queue = script(id).queue;
            if (const std::optional<WorkReport> report = queue.takeReport()) {
                m_machine.workChanged(id, *report);
                return true;
            }
            if (queue.canBegin() && queue.begun().empty()) {
                beginWork(id);
                return true;
            }
            nextTimeout = std::min(nextTimeout, queue.nextTimeout());
        }
        m_machine.setOuterTimeout(nextTimeout);
        return false;
    }

    void beginWork(ServiceId id)
    {
        write({"begin", script(id).name});
        const Piece piece = script(id).queue.begin();
        if (piece.takes == Forever)
            return;
        m_answers.emplace(m_now + piece.takes, [this, id, number = piece.number] {
            QueueModel &queue = script(id).queue;
            if (!queue.begun().empty() && queue.begun().front().number == number)
                queue.finish(0, m_machine.now().awake);
        });
    }

    void write(const QStringList &words) { m_log.append(text(m_now) + ' ' + words.join(' ')); }
    Script &script(ServiceId id) { return m_scripts[qsizetype(id) - 1]; }

    Attempt attempt(RunId run)
    {
        const QList<Attempt> &attempts = script(run.service).attempts;
        return attempts.value(qsizetype(run.number) - 1, attempts.last());
    }

    template <class Event, class... Arguments>
    void answer(Duration delay, RunId run, Event event, const Arguments &...arguments)
    {
        if (delay != Forever)
            m_answers.emplace(m_now + delay,
                              [=, this] { m_machine.deliver(run, event, arguments...); });
    }

    void carryOut(const Do::Install &install)
    {
        m_scripts.append({install.name, m_attempts.value(install.name)});
    }

    void carryOut(const Do::Discard &discard) { write({"discard", discard.name}); }

    void carryOut(const Do::SteerWork &steer)
    {
        m_withQueues.insert(steer.service);
        script(steer.service).queue.follow(steer.order);
    }

    void carryOut(const Do::DropWork &drop) { script(drop.service).queue.dropWaiting(); }

    void carryOut(const Do::Launch &launch)
    {
        write({"launch", script(launch.run.service).name});
        script(launch.run.service).polls = 0;
        const Attempt plan = attempt(launch.run);
        answer(plan.startTakes, launch.run, &ServiceMachine::started, Report{plan.startError});
    }

    void carryOut(const Do::Admit &admit)
    {
        answer(attempt(admit.run).diesAfter, admit.run, &ServiceMachine::failed,
               Report{Error("died")});
    }

    void carryOut(const Do::Drain &drain) { write({"drain", script(drain.run.service).name}); }

    void carryOut(const Do::Cancel &cancel)
    {
        write({"cancel", script(cancel.run.service).name, "for", text(cancel.reason)});
    }

    void carryOut(const Do::Stop &stop)
    {
        write({"stop", script(stop.run.service).name, "by", text(sinceZero(stop.stopBy))});
        const Attempt plan = attempt(stop.run);
        answer(plan.stopTakes, stop.run, &ServiceMachine::stopReturned, plan.stopError);
    }

    void carryOut(const Do::CleanUp &cleanUp)
    {
        write({"clean", script(cleanUp.run.service).name});
        script(cleanUp.run.service).queue.cutShort(m_machine.now().awake);
        answer(0ms, cleanUp.run, &ServiceMachine::cleanedUp);
    }

    void carryOut(const Do::Poll &poll)
    {
        Script &service = script(poll.run.service);
        write({"poll", service.name});
        const Attempt plan = attempt(poll.run);
        const QChar letter = plan.statuses.at(std::min(service.polls++, plan.statuses.size() - 1));
        const Error thrown = letter == 'T' ? Error(Error::Kind::Exception, "threw") : Error();
        const Health health = thrown ? Health::Unhealthy : Health(QString("ODU").indexOf(letter));
        answer(plan.probeTakes, poll.run, &ServiceMachine::probeAnswered, poll.probe,
               CheckResult(health), thrown);
    }

    void carryOut(const Do::EndThread &end)
    {
        write({"end", script(end.service).name});
        m_answers.emplace(m_now + script(end.service).attempts.last().threadEndTakes,
                          [this, end] { m_machine.threadEnded(end.service); });
    }

    void carryOut(const Do::Abandon &abandon) { write({"abandon", script(abandon.service).name}); }

    void carryOut(const Tell::Changed &changed)
    {
        const ServiceInfo &info = *changed.info;
        if (std::exchange(script(info.serial).state, info.state) != info.state)
            write({"state", info.name, text(info.state)});
    }

    void carryOut(const Tell::Failed &failed)
    {
        const ServiceEvent &event = failed.event;
        m_events.append(event);
        QStringList words{"event", event.service, text(event.kind), text(event.error)};
        if (event.kind == ServiceEvent::Kind::Retrying)
            words << '#' + QString::number(event.restarts) << "in" << text(event.retryIn);
        write(words);
    }

    void carryOut(const Tell::Trouble &trouble)
    {
        write({"trouble", trouble.name, text(trouble.error)});
        write({"told", trouble.name + ':', trouble.error.message()});
    }

    void carryOut(const Tell::Warning &warning) { write({"warning", warning.name}); }

    void carryOut(const Tell::Detached &detached)
    {
        write({"detached", script(detached.service).name, text(detached.result)});
    }

    void carryOut(const Tell::StateChanged &changed)
    {
        write({"controller", text(ServiceGroup::State(changed.state))});
    }

    void carryOut(const Tell::Stopped &stopped)
    {
        QStringList words{"outcome", text(stopped.outcome.cause)};
        if (!stopped.outcome.service.isEmpty())
            words << stopped.outcome.service;
        for (const UnfinishedService &left : stopped.outcome.unfinished)
            words << left.service + '=' + (left.abandoned ? "abandoned" : text(left.error));
        write(words);
    }

    template <class Other>
    void carryOut(const Other &)
    {
    }

    Machine m_machine;
    Duration m_now{};
    QDateTime m_wallAtZero = QDateTime::fromString("2030-01-01T00:00:00Z", Qt::ISODate);
    QHash<QString, QList<Attempt>> m_attempts; // of the latest service with each name
    QList<Script> m_scripts;
    std::set<ServiceId> m_withQueues;
    std::multimap<Duration, std::function<void()>> m_answers;
    QList<ServiceEvent> m_events;
    QStringList m_log;
};

} // namespace Testing
