#pragma once

// The table of what becomes of each sort of work, for each way in which a run can end.

#include <QTest>

namespace Testing {

enum class Sort { Call, FutureCall, TaskCall, Post, TaskPost, TryCall, ContextPost, Spawn };

constexpr std::pair<Sort, const char *> Sorts[] = {
    {Sort::Call, "call"},
    {Sort::FutureCall, "call with a future"},
    {Sort::TaskCall, "call with a task"},
    {Sort::Post, "post"},
    {Sort::TaskPost, "post with a task"},
    {Sort::TryCall, "tryCall"},
    {Sort::ContextPost, "posted function"},
    {Sort::Spawn, "spawned task"},
};

enum class Ending {
    Restart,
    SwitchOff,
    Detach,
    DependencySwitchedOff,
    DependencyFailed,
    HealthThreshold,
    Failure,
    Exception,
    Completion,
    ExpectedError,
    Shutdown,
    ShutdownPastBudget,
    StopTimeoutPassed,
};

enum class Fate { FinishesBeforeStop, IsCutShort, GoesToTheNextRun, IsDropped };

/// The columns are "ending", and the fates of work that has "begun" and that is "waiting".
inline void addEndingsOfWork()
{
    QTest::addColumn<Ending>("ending");
    QTest::addColumn<Fate>("begun");
    QTest::addColumn<Fate>("waiting");
    using enum Fate;
    const auto row = [](const char *name, Ending ending, Fate begun, Fate waiting) {
        QTest::newRow(name) << ending << begun << waiting;
    };
    const Fate finishes = FinishesBeforeStop;
    row("restart", Ending::Restart, finishes, finishes);
    row("switch off", Ending::SwitchOff, finishes, finishes);
    row("detach", Ending::Detach, finishes, finishes);
    row("dependency switched off", Ending::DependencySwitchedOff, finishes, finishes);
    row("completion", Ending::Completion, finishes, finishes);
    row("expected error", Ending::ExpectedError, finishes, finishes);
    row("shutdown", Ending::Shutdown, finishes, finishes);
    row("dependency failed", Ending::DependencyFailed, finishes, GoesToTheNextRun);
    row("health threshold", Ending::HealthThreshold, finishes, GoesToTheNextRun);
    row("error", Ending::Failure, IsCutShort, GoesToTheNextRun);
    row("exception", Ending::Exception, IsCutShort, GoesToTheNextRun);
    row("stopTimeout passed", Ending::StopTimeoutPassed, IsCutShort, GoesToTheNextRun);
    row("shutdown past its budget", Ending::ShutdownPastBudget, IsCutShort, IsDropped);
}

} // namespace Testing
