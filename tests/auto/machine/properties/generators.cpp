#include "generators.h"

#include <rapidcheck.h>

namespace Testing {

namespace {

namespace gen = rc::gen;

// Picks a value, and shrinks toward the first. To repeat one makes it likelier.
template <class T>
T oneOf(std::initializer_list<std::type_identity_t<T>> values)
{
    return std::data(
        values)[*gen::resize(rc::kNominalSize, gen::inRange<std::size_t>(0, values.size()))];
}

bool oneIn(int chances)
{
    return *gen::resize(rc::kNominalSize, gen::inRange(0, chances)) == chances - 1;
}

RestartPolicy anyPolicy()
{
    RestartPolicy policy;
    policy.maxRestarts = oneOf<int>({0, 0, 1, 3, RestartPolicy::Unlimited});
    if (policy.maxRestarts != 0) {
        policy.initialBackoff = oneOf<Duration>({0ms, 20ms, 300ms});
        policy.maxBackoff = oneOf<Duration>({300ms, 1s, Duration::max()});
        policy.resetInterval = oneOf<Duration>({30s, 100ms, Duration::max()});
        policy.jitter = oneOf<double>({0, 0, 0.5, 1});
    }
    return policy;
}

ServiceSpec anyService(GroupSpec::Kind owner)
{
    ServiceSpec spec{.hasStart = true};
    spec.hasRun = oneIn(3);
    spec.hasStop = !oneIn(5);
    spec.hasStatus = oneIn(2);
    spec.hasLiveness = oneIn(5);
    spec.hasReadiness = oneIn(4);
    spec.borrowsThread = !spec.hasRun && oneIn(3);
    if (owner == GroupSpec::Kind::Controller) {
        spec.runToCompletion = spec.hasRun && oneIn(2);
        spec.importance = oneOf<Importance>({Importance::Required, Importance::Required,
                                             Importance::Optional, Importance::Critical});
    }
    spec.takesCalls = oneIn(2);
    spec.stopsAtOnceOnFailure = oneIn(6);
    spec.autoStart = !oneIn(12);
    spec.policy = anyPolicy();
    if (spec.hasStatus || !spec.hasRun)
        spec.policy.healthFailureThreshold = oneOf<int>({0, 0, 1, 2});
    spec.probeInterval = oneOf<Duration>({10s, 200ms, Duration::max()});
    spec.probeTimeout = oneOf<Duration>({300ms, 40ms});
    spec.startTimeout = oneOf<std::optional<Duration>>({{}, {}, 100ms, Duration::max()});
    spec.stopTimeout = oneOf<std::optional<Duration>>({{}, 30ms, 400ms, Duration::max()});
    return spec;
}

CheckSpec anyCheck()
{
    using Type = HealthCheck::Type;
    return {.hasFunction = true,
            .type = oneOf<Type>({Type::Readiness, Type::Liveness, Type::Both}),
            .interval = oneOf<Duration>({10s, 200ms}),
            .timeout = oneOf<Duration>({300ms, 40ms})};
}

std::vector<Action> weightedActions()
{
    using enum Action;
    const std::initializer_list<std::pair<Action, std::size_t>> weights{
        {Succeed, 30},      {Err, 12},      {Settle, 10},      {SettleAll, 8}, {AnswerCheck, 4},
        {Wait, 16},         {RaceTimer, 4}, {Pause, 2},        {Fail, 8},      {ReportLate, 1},
        {ToggleWaitFor, 3}, {PollExtra, 2}, {ToggleThread, 3}, {Start, 2},     {Restart, 6},
        {Attach, 4},        {Detach, 4},    {Refresh, 3},      {Drain, 1},     {Stop, 2},
        {Submit, 20},       {Interrupt, 3}, {Replace, 2},      {SwitchOff, 4}, {SwitchOn, 6},
        {ReportProgress, 3}};
    std::vector<Action> actions;
    for (const auto &[action, weight] : weights)
        actions.insert(actions.end(), weight, action);
    return actions;
}

// One random number makes a whole step, as generating would otherwise take most of the time.
rc::Gen<Step> steps()
{
    const auto decode = [](quint32 bits) {
        static const std::vector<Action> actions = weightedActions();
        return Step{actions[(bits >> 16) % actions.size()], (bits >> 8) & 0xff, bits & 0xff};
    };
    const auto simpler = [](const Step &step) {
        std::vector<Step> candidates;
        if (step.target != 0)
            candidates.push_back({step.action, 0, step.variant});
        if (step.variant != 0)
            candidates.push_back({step.action, step.target, 0});
        return rc::seq::fromContainer(std::move(candidates));
    };
    const auto bits = gen::noShrink(gen::resize(rc::kNominalSize, gen::arbitrary<quint32>()));
    return gen::shrink(gen::map(bits, decode), simpler);
}

// Shrinking may drop any element.
template <class T>
std::vector<T> upTo(int most, rc::Gen<T> element)
{
    return *gen::resize(most, gen::container<std::vector<T>>(std::move(element)));
}

Scenario anyScenario()
{
    using Completion = GroupSpec::Completion;
    Scenario scenario;
    GroupSpec &group = scenario.group;
    if (oneIn(3)) {
        group.kind = GroupSpec::Kind::Supervisor;
        group.maxChildren = oneOf<int>({group.maxChildren, 5});
    } else {
        group.stopOnGiveUp = oneIn(3);
        group.completion = oneOf<Completion>({Completion::First, Completion::All});
        scenario.checks = oneIn(3) ? upTo(2, gen::exec(anyCheck)) : std::vector<CheckSpec>();
    }
    group.shutdownTimeout = oneOf<Duration>({1s, 5s, 100ms, 1ms});

    const auto service = gen::exec([kind = group.kind] { return anyService(kind); });
    scenario.services = upTo(4, service);
    if (!oneIn(20))
        scenario.services.push_back(*service);
    char name = 'a';
    const bool hasGraph = !oneIn(3);
    for (ServiceSpec &spec : scenario.services) {
        for (char earlier = 'a'; hasGraph && earlier < name; ++earlier) {
            if (oneIn(2))
                spec.dependsOn.append(QString(QLatin1Char(earlier)));
        }
        spec.name = QLatin1Char(name++);
    }
    for (CheckSpec &spec : scenario.checks)
        spec.name = QLatin1Char(name++);

    scenario.startsLate = oneIn(15);
    scenario.recovers = oneIn(2);
    scenario.hangsAtTheEnd = oneIn(3);
    scenario.steps = upTo(120, steps());
    return scenario;
}

} // namespace

rc::Gen<Scenario> scenarios()
{
    return gen::exec(anyScenario);
}

} // namespace Testing
