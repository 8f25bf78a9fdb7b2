#pragma once

#include "endsignals.h"
#include "waiting.h"

#include <QProcess>
#include <QTemporaryDir>

#include <array>
#include <deque>
#include <functional>

namespace Testing {

/// How writingprogram is ended, and in what circumstances. A seed fixes all of it.
struct EndingPlan
{
    static constexpr int WorkerCount = 3;
    /// This many seeds in a row have each way to end, under each event loop, with each backlog.
    static constexpr int Cycle = 54;

    enum class Backlog { None, Short, LongerThanBudget };
    enum class Pause { None, BeforeShutdown, AcrossTrigger, InShutdown };

    explicit EndingPlan(quint64 seed);
    QString description() const;

    QByteArray command; ///< "quit", "stop" or "exit"; empty for a signal.
    EndSignal signal;
    bool isRepeated = false;
    std::chrono::milliseconds repeatAfter{};
    bool underSteward = false; ///< Steward::exec(), and not the application's own.

    Backlog backlog = Backlog::None;
    std::array<int, WorkerCount> waitingCalls{}; ///< Of 10 ms each.
    QByteArray restart; ///< A command that restarts a Worker, or empty.
    std::chrono::milliseconds endAfter{}; ///< From the backlog and the restart.

    Pause pause = Pause::None;
    std::chrono::milliseconds pauseAfter{}; ///< From the trigger, if it is in the shutdown.
    std::chrono::milliseconds pauseFor{};
};

/// Takes one run of writingprogram through a plan, and judges it. Nothing here blocks, so one
/// thread can drive many.
class Ending
{
public:
    explicit Ending(quint64 seed);
    Q_DISABLE_COPY_MOVE(Ending)

    /// Takes the steps that are due. The caller delivers events in between.
    void advance();
    bool isStarting() const { return !m_isReady; }
    bool isOver() const { return m_steps.empty(); }

    // Once it is over.
    /// What went wrong, with the seed and the plan; empty if nothing did.
    QString verdict() const;
    int acknowledgedCount() const { return int(idsThatWere("acknowledged").size()); }
    /// From the trigger to the end of the process, without the pause.
    std::chrono::milliseconds duration() const;

private:
    /// Returns whether it is done, and is called until it is.
    using Step = std::function<bool()>;

    void planCircumstances();
    void planShutdown();
    void thenDo(const std::function<void()> &action);
    void thenWait(std::chrono::milliseconds duration);
    void thenCommand(const QByteArray &command);
    void thenPause(const std::function<void()> &meanwhile = {});

    void trigger();
    QSet<int> idsThatWere(const QByteArray &answer) const;
    QStringList faultsOfTheWrites() const;
    QStringList faultsOfTheExit() const;

    quint64 m_seed;
    EndingPlan m_plan;
    QTemporaryDir m_directory;
    QByteArray m_output;
    std::deque<Step> m_steps;
    Stopwatch m_inStep;
    Stopwatch m_sinceTrigger;
    std::chrono::nanoseconds m_pausedSinceTrigger{};
    std::chrono::nanoseconds m_duration{};
    int m_commandCount = 0;
    bool m_isReady = false;
    bool m_isTriggered = false;
    bool m_isStuck = false;
    QProcess m_process;
    Signaller m_signaller{m_process};
};

} // namespace Testing
