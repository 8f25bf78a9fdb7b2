#include "ending.h"

#include "threadsanitizer.h"

#include <QDir>
#include <QRegularExpression>
#include <QSet>

#include <random>

namespace Testing {

using std::chrono::milliseconds;

namespace {

constexpr auto Budget = 5s; // the default
/// What a busy machine may add to an ending. A program that sits out a budget takes longer.
/// ThreadSanitizer sleeps for a second at exit.
constexpr auto Slack = UnderThreadSanitizer ? 3500ms : 2500ms;
constexpr auto CallDuration = 10ms;
constexpr int CodeOfExit = 3; // what the program gives to exit()

QString textOf(milliseconds duration)
{
    return QString::number(duration.count()) + " ms";
}

} // namespace

EndingPlan::EndingPlan(quint64 seed)
{
    std::mt19937_64 random(seed);
    const auto between = [&](int least, int most) {
        return least + int(random() % quint64(most - least + 1));
    };

    if (const int way = int(seed % 9); way < 3) {
        command = std::array{"quit", "stop", "exit"}.at(way);
    } else {
        signal = EndSignals.at(way % 3);
        isRepeated = way >= 6 && signal.canRepeat;
    }
    underSteward = seed / 9 % 2 == 0;
    backlog = Backlog(seed / 18 % 3);

    if (backlog != Backlog::None) {
        const int surely = between(0, WorkerCount - 1);
        for (int worker = 0; worker < WorkerCount; ++worker) {
            if (worker == surely || between(0, 1) == 0)
                waitingCalls.at(worker) =
                    backlog == Backlog::Short ? between(1, 50) : between(600, 1000);
        }
    }
    if (between(0, 1) == 0) {
        restart = between(0, 1) == 0 ? "restart " : "fail ";
        restart += QByteArray::number(between(0, WorkerCount - 1));
    }
    // Most endings meet the old run as it stops. The others meet the backoff, or the next run.
    endAfter = milliseconds(between(0, 3) > 0 ? between(0, 50) : between(50, 1200));

    if (between(0, 1) == 0) {
        pause = Pause(between(0, 1) == 0 ? between(1, 2) : 3);
        pauseFor = milliseconds(between(0, 1) == 0 ? between(10, 1000) : between(5200, 6500));
        pauseAfter = milliseconds(between(0, backlog == Backlog::LongerThanBudget ? 4000 : 60));
    }
    // Three flushes take 90 ms, so a repeat can come before or after Stopped.
    repeatAfter = milliseconds(between(1, pause == Pause::InShutdown ? 20 : 180));
}

QString EndingPlan::description() const
{
    QStringList parts;
    parts += command.isEmpty() ? QString(signal.name) : QString(command);
    if (isRepeated)
        parts += "again after " + textOf(repeatAfter);
    parts += underSteward ? "under Steward::exec" : "under QCoreApplication::exec";
    parts +=
        QString("backlogs %1/%2/%3").arg(waitingCalls[0]).arg(waitingCalls[1]).arg(waitingCalls[2]);
    if (!restart.isEmpty())
        parts += restart;
    parts += "ended after " + textOf(endAfter);
    const QString paused = "paused for " + textOf(pauseFor);
    if (pause == Pause::BeforeShutdown)
        parts += paused + " before the shutdown";
    else if (pause == Pause::AcrossTrigger)
        parts += paused + " across the trigger";
    else if (pause == Pause::InShutdown)
        parts += paused + ", " + textOf(pauseAfter) + " into the shutdown";
    return parts.join(", ");
}

Ending::Ending(quint64 seed) : m_seed(seed), m_plan(seed)
{
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    environment.insert("QT_MESSAGE_PATTERN", "%{category}: %{message}");
    environment.insert("QT_FORCE_STDERR_LOGGING", "1");
    environment.insert("LC_ALL", "C.UTF-8");
    m_process.setProcessEnvironment(environment);
    m_process.setStandardErrorFile(m_directory.filePath("log"));
    m_process.start(WRITING_PROGRAM,
                    {m_directory.path(), m_plan.underSteward ? "steward" : "plain"},
                    QIODevice::ReadWrite | QIODevice::Text);

    m_steps.emplace_back([this] { return m_isReady = m_output.contains("ready\n"); });
    planCircumstances();
    planShutdown();
    m_steps.emplace_back([] { return false; }); // Only the end of the process ends this one.
}

void Ending::planCircumstances()
{
    // A Worker that is to fail hears of it first, or that call would wait behind its backlog.
    const bool fails = m_plan.restart.startsWith("fail");
    if (fails)
        thenCommand(m_plan.restart);
    for (int worker = 0; worker < EndingPlan::WorkerCount; ++worker) {
        thenCommand("backlog " + QByteArray::number(worker) + ' '
                    + QByteArray::number(m_plan.waitingCalls.at(worker)));
    }
    if (!fails && !m_plan.restart.isEmpty())
        thenCommand(m_plan.restart);
    if (m_plan.pause == EndingPlan::Pause::BeforeShutdown)
        thenPause();
    thenWait(m_plan.endAfter);
}

void Ending::planShutdown()
{
    if (m_plan.pause == EndingPlan::Pause::AcrossTrigger)
        thenPause([this] { trigger(); });
    else
        thenDo([this] { trigger(); });

    if (m_plan.isRepeated) {
        thenWait(m_plan.repeatAfter);
        thenDo([this] {
            // After half a second it would be no repeat, and could rightly end the process.
            if (m_sinceTrigger.elapsed() - m_pausedSinceTrigger < 250ms)
                m_signaller.send(m_plan.signal);
        });
    }
    if (m_plan.pause == EndingPlan::Pause::InShutdown) {
        // So would a repeat that the program heard only after the pause.
        if (m_plan.isRepeated) {
            m_steps.emplace_back([this] { return !m_signaller.hasPendingSignal(); });
            thenWait(20ms);
        }
        thenWait(m_plan.pauseAfter);
        thenPause();
    }
}

void Ending::thenDo(const std::function<void()> &action)
{
    m_steps.emplace_back([action] {
        action();
        return true;
    });
}

void Ending::thenWait(milliseconds duration)
{
    m_steps.emplace_back([this, duration] { return m_inStep.elapsed() >= duration; });
}

void Ending::thenCommand(const QByteArray &command)
{
    thenDo([this, command] { m_process.write(command + '\n'); });
    m_steps.emplace_back(
        [this, count = ++m_commandCount] { return m_output.count("done\n") >= count; });
}

void Ending::thenPause(const std::function<void()> &meanwhile)
{
    thenDo([this] { m_signaller.pause(); });
    if (meanwhile) {
        m_steps.emplace_back([this] { return m_signaller.isPaused(); });
        thenDo(meanwhile);
    }
    m_steps.emplace_back([this] {
        if (m_inStep.elapsed() < m_plan.pauseFor)
            return false;
        if (m_isTriggered)
            m_pausedSinceTrigger = m_inStep.elapsed();
        m_signaller.resume();
        return true;
    });
}

void Ending::advance()
{
    m_output += m_process.readAllStandardOutput();
    m_isStuck = m_inStep.elapsed() > Patience;
    if (m_process.state() == QProcess::NotRunning || m_isStuck) {
        m_duration = m_sinceTrigger.elapsed() - m_pausedSinceTrigger;
        m_steps.clear();
        m_process.kill();
        m_process.waitForFinished();
    }
    while (!m_steps.empty() && m_steps.front()()) {
        m_steps.pop_front();
        m_inStep = {};
    }
}

void Ending::trigger()
{
    m_isTriggered = true;
    m_sinceTrigger = {};
    if (m_plan.command.isEmpty())
        m_signaller.send(m_plan.signal);
    else
        m_process.write(m_plan.command + '\n');
}

milliseconds Ending::duration() const
{
    return std::chrono::duration_cast<milliseconds>(m_duration);
}

QSet<int> Ending::idsThatWere(const QByteArray &answer) const
{
    QSet<int> ids;
    for (const QByteArray &line : m_output.split('\n')) {
        if (line.startsWith(answer + ' '))
            ids.insert(line.mid(answer.size() + 1).toInt());
    }
    return ids;
}

QStringList Ending::faultsOfTheWrites() const
{
    QList<int> written;
    for (const QFileInfo &store : QDir(m_directory.path()).entryInfoList({"store*"})) {
        QFile file(store.filePath());
        if (!file.open(QIODevice::ReadOnly))
            return {file.errorString()};
        while (!file.atEnd())
            written.append(file.readLine().trimmed().toInt());
    }
    const QSet<int> onDisk(written.cbegin(), written.cend());
    const QSet<int> acknowledged = idsThatWere("acknowledged");

    QStringList faults;
    const auto expectNone = [&](qsizetype count, const char *what) {
        if (count > 0)
            faults += QString::number(count) + " writes " + what;
    };
    expectNone((acknowledged - onDisk).size(), "were acknowledged and are not on disk");
    expectNone((idsThatWere("refused") & onDisk).size(), "were refused and are on disk");
    expectNone(written.size() - onDisk.size(), "are on disk twice");
    // After exit() the program is in no state to hear results.
    if (m_plan.command != "exit")
        expectNone((onDisk - acknowledged - idsThatWere("unknown")).size(), "had no answer");
    return faults;
}

QStringList Ending::faultsOfTheExit() const
{
    if (m_isStuck)
        return {m_isTriggered ? "it never ended" : "it stopped answering before it was ended"};
    if (m_process.exitStatus() == QProcess::CrashExit)
        return {"it crashed, with the signal or code " + QString::number(m_process.exitCode())};
    if (!m_isTriggered)
        return {"it ended by itself"};

    QStringList faults;
    const bool exits = m_plan.command == "exit";
    if (m_output.endsWith("main returns\n") == exits)
        faults += exits ? "main returned from exit()" : "main did not return";

    // Steward::exec() gives 1 for calls that never ran, for want of time or of a next run.
    const bool isLong = m_plan.backlog == EndingPlan::Backlog::LongerThanBudget;
    const bool mayLeaveCalls = isLong || !m_plan.restart.isEmpty();
    const int code = m_process.exitCode();
    if (exits ? code != CodeOfExit
              : code != 0 && !(code == 1 && m_plan.underSteward && mayLeaveCalls))
        faults += "its exit code was " + QString::number(code);

    const milliseconds due = isLong ? Budget : std::ranges::max(m_plan.waitingCalls) * CallDuration;
    if (duration() > due + Slack)
        faults += "it took " + textOf(duration()) + " to end";
    return faults;
}

QString Ending::verdict() const
{
    QFile logFile(m_directory.filePath("log"));
    if (!logFile.open(QIODevice::ReadOnly))
        return logFile.errorString();
    const QStringList log = QString::fromUtf8(logFile.readAll()).split('\n', Qt::SkipEmptyParts);

    QStringList faults = faultsOfTheExit() + faultsOfTheWrites();
    static const QRegularExpression foreign(R"(^(?!steward\.))");
    if (!log.filter(foreign).isEmpty())
        faults += "Qt or a sanitizer complained";
    if (faults.isEmpty())
        return {};
    return QString("STEWARD_ENDINGS_SEED=%1 (%2): %3\n%4")
        .arg(QString::number(m_seed), m_plan.description(), faults.join("; "),
             log.mid(0, 40).join('\n'));
}

} // namespace Testing
