// The table of work and endings, for a Worker in a child process. It differs from a thread's in one
// way: a function that is still blocked when the time is up is killed.

#include "device.h"
#include "workendings.h"

#include <Steward/Supervisor>

#include <list>

using namespace Testing;
using Kind = Error::Kind;
using enum ServiceState;

namespace {

/// A thread of its own does to its context what the test's flags ask for.
class Desk : public Device
{
public:
    using Device::Device;

    Error start(Context context) override
    {
        m_clerk = std::jthread([this, context](const std::stop_token &token) {
            for (; !token.stop_requested(); std::this_thread::sleep_for(5ms))
                obeyFlags(context);
        });
        return {};
    }

    void block()
    {
        folder().raise("blocked");
        folder().await("go");
    }

    QFuture<void> promise()
    {
        const Promise<void> done;
        context().spawn(fulfil(done));
        return done.future();
    }

private:
    Task<> fulfil(Promise<void> done)
    {
        co_await await("go");
        done.fulfil();
    }

    void obeyFlags(const Context &context)
    {
        if (folder().take("post"))
            context.post([this] { blockAt("go"); });
        else if (folder().take("spawn"))
            context.spawn(await("go"), Never);
        else if (folder().take("fail"))
            context.fail(Error("broken"));
        else if (folder().take("close"))
            context.fail(Error("closed"));
        else if (folder().take("throw"))
            m_alarm = context.setAlarm(QDeadlineTimer(0), throws<void>());
        else if (folder().take("complete"))
            context.complete();
        else
            return;
        folder().raise("obeyed");
    }

    Context::Alarm m_alarm;
    std::jthread m_clerk;
};

/// One piece of work, in a service and a group of its own, so that many can end side by side.
class Trial
{
public:
    Trial(Ending ending, Sort sort, const QString &name, bool waits)
        : name((waits ? "waiting " : "begun ") + name),
          waits(waits),
          m_ending(ending),
          m_sort(sort),
          m_controller(
              {.shutdownTimeout = ending == Ending::ShutdownPastBudget ? ShortLimit : Never})
    {
    }
    ~Trial() { release(); }

    Error launch()
    {
        Service desk = m_handle.service("desk", factory<Desk>(m_folder.path()));
        desk.dependsOn = {"database"};
        desk.restartPolicy = retry(1);
        desk.probeInterval = desk.probeTimeout = Never;
        desk.stopTimeout = m_ending == Ending::StopTimeoutPassed ? ShortLimit : Never;
        desk.isExpectedError = [](const Error &error) { return error == Error("closed"); };
        desk.restartPolicy.healthFailureThreshold = 1;
        const Service database{
            .name = "database", .start = sharesContext(m_database), .restartPolicy = retry(1)};
        if (m_ending != Ending::Detach)
            return Testing::launch(m_controller, {database, desk});
        const Error error = m_supervisor.attach(database);
        return error ? error : m_supervisor.attach(desk) ? Error("refused") : m_supervisor.start();
    }

    bool isUp() { return info().ready; }

    bool submit()
    {
        if (waits) {
            m_handle.post(method<&Desk::block>());
            if (!blockUntil([this] { return m_folder.has("blocked"); }))
                return false;
        }
        const auto blocking = method<&Desk::blockAt>("go");
        switch (m_sort) {
        case Sort::Call:
            m_call = m_handle.call(blocking, Never);
            break;
        case Sort::FutureCall:
            m_call = m_handle.call(method<&Desk::promise>(), Never);
            break;
        case Sort::TaskCall:
            m_call = m_handle.call(method<&Desk::await>("go"), Never);
            break;
        case Sort::Post:
            m_handle.post(blocking);
            break;
        case Sort::TaskPost:
            m_handle.post(method<&Desk::await>("go"));
            break;
        case Sort::TryCall:
            m_call = m_handle.tryCall(blocking, Never);
            break;
        case Sort::ContextPost:
        case Sort::Spawn:
            m_folder.raise(m_sort == Sort::Spawn ? "spawn" : "post");
            if (!blockUntil([this] { return m_folder.take("obeyed"); }))
                return false;
        }
        return waits || blockUntil([this] { return m_folder.hasNoted("began 1"); });
    }

    void end()
    {
        using enum Ending;
        const QMap<Ending, QString> flags{{Failure, "fail"},
                                          {Exception, "throw"},
                                          {Completion, "complete"},
                                          {ExpectedError, "close"},
                                          {HealthThreshold, "sick"}};
        if (flags.contains(m_ending))
            m_folder.raise(flags[m_ending]);
        if (m_ending == HealthThreshold)
            m_controller.refreshHealth();
        else if (m_ending == Restart || m_ending == StopTimeoutPassed)
            VERIFY_OK(m_controller.restartService("desk"));
        else if (m_ending == SwitchOff || m_ending == DependencySwitchedOff)
            m_request = m_controller.stopService(m_ending == SwitchOff ? "desk" : "database");
        else if (m_ending == Detach)
            m_request = m_supervisor.detach("desk");
        else if (m_ending == DependencyFailed)
            m_database.get().fail(Error("broken"));
        else if (m_ending == Shutdown || m_ending == ShutdownPastBudget)
            m_controller.stop();
    }

    /// Whether the ending has gone as far as it can while the work is unfinished.
    bool hasGoneAhead(Fate ofBegunWork)
    {
        if (m_ending == Ending::ShutdownPastBudget)
            return m_controller.outcome().has_value();
        if (m_ending == Ending::StopTimeoutPassed || (ofBegunWork == Fate::IsCutShort && !blocks()))
            return m_folder.has("run 2");
        return info().state == Stopping;
    }

    void release() { m_folder.raise("go"); }

    bool hasSettled()
    {
        if (m_ending == Ending::Shutdown || m_ending == Ending::ShutdownPastBudget)
            return m_controller.outcome().has_value();
        if (m_request && !m_request->isFinished())
            return false;
        return runsAgain() ? m_folder.has("run 2") && info().state == Running
                           : info().state != Stopping;
    }

    /// What the Worker, the caller and the group's owner saw.
    QString story()
    {
        const bool isReported = info().stopError || (m_request && resultOf(*m_request))
                                || !m_controller.outcome().value_or(Outcome()).isComplete();
        const Kind answer = m_call ? kindOf(*m_call) : Kind::NoError;
        if (runsAgain())
            resultOf(m_handle.call(method<&Desk::run>(), Never)); // which comes after the work
        if (m_folder.hasNoted("began 2"))
            blockUntil([this] { return m_folder.hasNoted("finished 2"); });
        QStringList steps = m_folder.steps();
        steps.removeOne("deleted 1");
        if (isLate())
            steps.removeOne("stop 1"); // there may be no time left for it
        return storyOf(steps, answer, isReported);
    }

    QString storyOf(Fate fate) const
    {
        const QStringList stop = isLate() ? QStringList() : QStringList("stop 1");
        const bool belongsToItsRun =
            m_sort == Sort::TryCall || m_sort == Sort::ContextPost || m_sort == Sort::Spawn;
        if (fate == Fate::FinishesBeforeStop || (fate == Fate::IsCutShort && blocks() && !isLate()))
            return storyOf({"began 1", "finished 1", "stop 1"}, Kind::NoError, false);
        if (fate == Fate::IsCutShort)
            return storyOf(QStringList("began 1") + stop, Kind::Cancelled, true);
        if (fate == Fate::GoesToTheNextRun && !belongsToItsRun)
            return storyOf(stop + QStringList{"began 2", "finished 2"}, Kind::NoError, isLate());
        return storyOf(stop, Kind::Unavailable, true);
    }

    bool blocks() const
    {
        return waits || m_sort == Sort::Call || m_sort == Sort::Post || m_sort == Sort::TryCall
               || m_sort == Sort::ContextPost;
    }

    const QString name;
    const bool waits;

private:
    static constexpr Duration ShortLimit = 1s;

    QString storyOf(const QStringList &steps, Kind answer, bool isReported) const
    {
        return name + ": " + steps.join(", ") + (m_call ? "; gives " + nameOf(answer) : QString())
               + (isReported ? "; is reported" : "");
    }

    bool isLate() const
    {
        return m_ending == Ending::StopTimeoutPassed || m_ending == Ending::ShutdownPastBudget;
    }

    bool runsAgain() const
    {
        using enum Ending;
        return QList{Restart, DependencyFailed, HealthThreshold,
                     Failure, Exception,        StopTimeoutPassed}
            .contains(m_ending);
    }

    ServiceInfo info()
    {
        return m_ending == Ending::Detach ? infoOf(m_supervisor, "desk")
                                          : infoOf(m_controller, "desk");
    }

    const Ending m_ending;
    const Sort m_sort;
    const TemporaryFolder m_folder;
    const IsolatedHandle<Desk> m_handle;
    const Shared<Context> m_database;
    std::optional<QFuture<Result<void>>> m_call;
    std::optional<QFuture<Error>> m_request;
    Controller m_controller;
    Supervisor m_supervisor;
};

} // namespace

class tst_IsolatedWork : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void init() { Warnings::watch(); }
    void cleanup() { Warnings::verify(); }

    void everySortOfWorkEndsAsOnAThread_data() { addEndingsOfWork(); }

    void everySortOfWorkEndsAsOnAThread()
    {
        QFETCH(Ending, ending);
        QFETCH(Fate, begun);
        QFETCH(Fate, waiting);
        if (waiting != Fate::FinishesBeforeStop)
            Warnings::allowAbout("");

        std::list<Trial> trials;
        for (const auto &[sort, name] : Sorts) {
            for (const bool waits : {false, true}) {
                // A blocked Worker could reach the threshold only as a hang, which is killed.
                if (trials.emplace_back(ending, sort, name, waits).blocks()
                    && ending == Ending::HealthThreshold) {
                    trials.pop_back();
                }
            }
        }
        for (Trial &trial : trials)
            VERIFY_OK(trial.launch());
        for (Trial &trial : trials)
            QVERIFY2(blockUntil([&] { return trial.isUp(); }) && trial.submit(),
                     qPrintable(trial.name));
        for (Trial &trial : trials)
            trial.end();
        for (Trial &trial : trials)
            QVERIFY2(blockUntil([&] { return trial.hasGoneAhead(begun); }), qPrintable(trial.name));
        linger();
        for (Trial &trial : trials)
            trial.release();
        for (Trial &trial : trials) {
            QVERIFY2(blockUntil([&] { return trial.hasSettled(); }), qPrintable(trial.name));
            QCOMPARE(trial.story(), trial.storyOf(trial.waits ? waiting : begun));
        }
    }
};

int main(int argc, char *argv[])
{
    return isolatingMain<tst_IsolatedWork, Desk>(argc, argv);
}

#include "tst_isolatedwork.moc"
