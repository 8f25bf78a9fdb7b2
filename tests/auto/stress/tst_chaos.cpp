// STEWARD_CHAOS_COUNT and STEWARD_CHAOS_SEED give the number of lifecycles and the first seed. A
// seed fixes the services and the owner's plan, but not how threads interleave: to see a failure
// again, run the seeds around it many times.

#include "chaos.h"
#include "footprint.h"
#include "pause.h"
#include "seedreporter.h"
#include "testing.h"
#include "threads.h"

#include <QThread>

#include <map>

using namespace Testing;

namespace {

constexpr int UsualCount = 200;
constexpr int Meddlers = 2;
constexpr auto Step = 100us;

const Log faults;
const Shared<Log> logged; // Steward's own lines in this lifecycle

void require(bool condition, const char *promise)
{
    if (!condition)
        faults.add(promise);
}

void noteMessage(QtMsgType type, const QMessageLogContext &context, const QString &message)
{
    if (type == QtFatalMsg)
        fprintf(stderr, "%s\n", qPrintable(message));
    else if (!QByteArrayView(context.category).startsWith("steward."))
        faults.add("Qt says: " + message);
    else
        logged.get().add(message);
}

/// Whether Steward has to count this as work that never ran, or that began and did not finish.
bool needsCounting(const Piece &piece)
{
    if (!piece.answer)
        return !piece.hasFinished && (piece.begins > 0 || piece.isAccepted.value_or(false));
    // Its caller knows, but it is in the same count, where it could stand in for a lost post.
    return piece.answer->resultCount() == 1
           && piece.answer->result().error.message().contains("ended while the call waited");
}

int lossesCountedIn(const QStringList &messages)
{
    static const QRegularExpression count(R"((\d+) call\S* (never ran|began and did not finish))");
    int sum = 0;
    for (const QString &message : messages)
        sum += count.match(message).captured(1).toInt();
    return sum;
}

int lossesLogged(const QString &service)
{
    const QStringList lines = logged.get().entries().filter(service);
    // A Supervisor that never started has no stop to count them in, and logs each.
    return lossesCountedIn(lines) + int(lines.filter("will not run again").size());
}

/// Whether a limit on the log's rate has been reached.
bool mayHaveLeftOutLines(const QString &service)
{
    constexpr int ServiceBurst = 5;
    constexpr int GroupBurst = 100;
    static const QRegularExpression ofRuns("failed; restart|ended badly:");
    static const QRegularExpression ofQueue("while (it|the call) waited|the caller is ending");
    const QStringList all = logged.get().entries();
    const QStringList lines = all.filter(service);
    return lines.filter(ofRuns).size() >= ServiceBurst
           || lines.filter(ofQueue).size() >= ServiceBurst || all.size() >= GroupBurst
           || !all.filter("lost behind a slow message handler").isEmpty();
}

/// As eventually(), with a step that suits a lifecycle of a few milliseconds.
template <class F>
bool serveUntil(F condition)
{
    for (const QDeadlineTimer deadline(Patience); !condition(); pauseFor(Step)) {
        if (deadline.hasExpired())
            return false;
        QCoreApplication::processEvents();
        QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
    }
    return true;
}

/// How often the lifecycles came to what they are there for.
struct Tally
{
    int finished = 0;
    int refused = 0;
    int cancelled = 0; ///< after it had begun
    int lossesCounted = 0;
    int lossesUnchecked = 0; ///< because of the limit on the log's rate
    int failures = 0;
    int abandonments = 0;
    int recoveries = 0;
};

/// The owner's side of one lifecycle.
class Lifecycle
{
public:
    Lifecycle(quint64 seed, Tally &tally)
        : m_tally(tally),
          m_dice(~seed),
          m_chaos(std::make_shared<Chaos>(seed, &m_sharedThread, m_onGui, faults, m_books))
    {
    }

    void live()
    {
        logged.set(Log());
        build();
        if (!m_dice.oneIn(4))
            awaitLaunches();
        std::vector<std::jthread> meddlers;
        for (int i = 0; i < Meddlers; ++i)
            meddlers.emplace_back(
                [this, chaos = m_chaos](const auto &token) { meddle(*chaos, token); });
        for (int steps = m_dice.below(12); steps > 0; --steps) {
            if (!m_dice.oneIn(4))
                QCoreApplication::processEvents();
            m_chaos->meddle();
            pauseFor(Step);
        }
        if (m_chaos->isPatient && m_dice.oneIn(2)) {
            m_chaos->isCalm = true;
            meddlers.clear();
            awaitRecovery();
        }
        end();
        meddlers.clear();
        audit();
    }

private:
    void build()
    {
        Chaos &chaos = *m_chaos;
        const auto accept = [&](const Error &error) {
            chaos.require(!error, "the set-up is valid");
        };
        Controller &controller = chaos.controller.create(
            ControllerOptions{.shutdownTimeout = chaos.isPatient ? Never : m_dice.upTo(4ms),
                              .stopOnGiveUp = m_dice.oneIn(4),
                              .parentToken = m_parent.get_token()});
        Supervisor &supervisor = chaos.supervisor.create(SupervisorOptions());
        listenTo(controller);

        const bool isNested = m_dice.oneIn(2);
        const int services = 1 + m_dice.below(Chaos::MostServices);
        for (int index = 0, nestAt = m_dice.below(services); index < services; ++index) {
            if (isNested && index == nestAt)
                accept(controller.addService(supervisor.asService("children")));
            accept(controller.addService(chaos.service(index)));
        }
        for (int checks = m_dice.below(3); checks > 0; --checks)
            accept(controller.addHealthCheck(chaos.check("check " + QString::number(checks))));
        accept(supervisor.attach(chaos.service(Chaos::MostServices)));

        m_done = controller.done();
        m_childrenDone = supervisor.done();
        if (!isNested)
            accept(supervisor.start());
        accept(controller.start());
    }

    // Otherwise a busy machine would end most lifecycles before their services had begun.
    void awaitLaunches()
    {
        const QDeadlineTimer enough(10ms);
        const auto isStarting = [](const ServiceInfo &info) {
            return info.state == ServiceState::Starting && info.totalRestarts == 0;
        };
        serveUntil([&] {
            return enough.hasExpired()
                   || std::ranges::none_of(m_chaos->controller.get()->services(), isStarting);
        });
    }

    void awaitRecovery()
    {
        Chaos &chaos = *m_chaos;
        chaos.hang.open();
        // A shared thread that has quit is a fault that does not cease.
        const auto hasRecovered = [&] {
            return !m_sharedThread.isRunning()
                   || (Chaos::hasRecovered(*chaos.controller.get())
                       && (chaos.supervisor.get()->state() == ServiceGroup::State::NeverStarted
                           || Chaos::hasRecovered(*chaos.supervisor.get())));
        };
        if (!serveUntil(hasRecovered)) {
            faults.add("once faults cease, all that may run comes to run: "
                       + QDebug::toString(chaos.controller.get()->services()
                                          + chaos.supervisor.get()->services()));
        }
        ++m_tally.recoveries;
        chaos.isCalm = false;
    }

    void listenTo(Controller &controller)
    {
        Chaos &chaos = *m_chaos;
        QObject::connect(&controller, &Controller::stateChanged, [&](Controller::State state) {
            const Controller::State before = std::exchange(m_toldState, state);
            chaos.require(before < state
                              || (before == Controller::State::UnableToStart
                                  && state == Controller::State::Running),
                          "the state only moves on");
        });
        QObject::connect(&controller, &Controller::serviceChanged, [&](const ServiceInfo &info) {
            chaos.require(!m_toldOutcome, "stopped is the last signal");
            chaos.require(std::exchange(m_revisions[info.serial], info.revision) < info.revision,
                          "signals arrive in order");
            if (std::exchange(m_slotDestroys, false))
                chaos.controller.destroy();
        });
        QObject::connect(&controller, &Controller::serviceFailed, [this] { ++m_tally.failures; });
        QObject::connect(&controller, &Controller::stopped, [&](const Outcome &outcome) {
            chaos.require(!std::exchange(m_toldOutcome, outcome), "stopped comes once");
        });
    }

    // It goes on through the destructors, with the Handles and Contexts that outlive them.
    void meddle(Chaos &chaos, const std::stop_token &token)
    {
        for (int steps = 0; steps < 40 && !token.stop_requested(); ++steps) {
            chaos.meddle();
            if (chaos.dice.oneIn(300))
                m_sharedThread.quit();
            if (chaos.dice.oneIn(300))
                m_parent.request_stop();
            if (chaos.dice.oneIn(100))
                chaos.hang.open();
            if (chaos.dice.oneIn(2))
                pauseFor(Step);
        }
    }

    void end()
    {
        Chaos &chaos = *m_chaos;
        if (chaos.isPatient)
            chaos.hang.open();
        // A destructor serves no call to its thread, so it would wait until its deadline.
        const bool mustWait = chaos.isPatient && chaos.mayBlockOnGui;
        const bool supervisorGoesFirst = m_dice.oneIn(3);
        if (supervisorGoesFirst)
            endSupervisor();

        if (mustWait || m_dice.oneIn(2)) {
            m_slotDestroys = !mustWait && m_dice.oneIn(4);
            chaos.controller.get()->stop();
            chaos.require(chaos.controller.get()->waitForStopped(QDeadlineTimer(Patience)),
                          "the shutdown ends");
            chaos.require(m_toldOutcome || !chaos.controller.get(), "waiting delivers the signals");
        }
        chaos.controller.destroy();
        if (!supervisorGoesFirst)
            endSupervisor();
    }

    void endSupervisor()
    {
        Chaos &chaos = *m_chaos;
        if (chaos.mayBlockOnGui || (chaos.mayHang && !chaos.isPatient) || m_dice.oneIn(2)) {
            const QFuture<Outcome> stopped =
                chaos.supervisor.get()->stop(chaos.isPatient ? Never : m_dice.upTo(3ms));
            if (chaos.isPatient || m_dice.oneIn(2))
                chaos.require(serveUntil([&] { return stopped.isFinished(); }), "children stop");
        }
        chaos.supervisor.destroy();
    }

    void audit()
    {
        const auto haveAllFinished = [this] {
            const Chaos::Books books = m_books.get();
            const auto isAnswered = [](const auto &piece) {
                return !piece->answer || piece->answer->isFinished();
            };
            return m_done.isFinished() && m_childrenDone.isFinished()
                   && std::ranges::all_of(books.ledger, isAnswered)
                   && std::ranges::all_of(books.futures, &QFuture<void>::isFinished);
        };
        require(serveUntil(haveAllFinished), "every future finishes, even while services hang");

        const bool isPatient = m_chaos->isPatient;
        m_chaos->hang.open();
        const std::weak_ptr<Chaos> chaos = std::exchange(m_chaos, nullptr);
        require(serveUntil([&] { return chaos.expired(); }), "every callback is let go of");
        require(serveUntil(haveAllFinished), "every late future finishes");
        if (!faults.entries().isEmpty())
            return;

        const Outcome outcome = m_done.result();
        const bool abandoned =
            std::ranges::any_of(outcome.unfinished, &UnfinishedService::abandoned);
        m_tally.abandonments += int(abandoned);
        require(!(abandoned && isPatient), "nothing is abandoned before the deadline");
        require(m_toldOutcome.value_or(outcome) == outcome, "there is one Outcome");

        QList<UnfinishedService> unfinished = outcome.unfinished;
        if (m_childrenDone.resultCount() > 0)
            unfinished += m_childrenDone.result().unfinished;
        std::map<QString, std::vector<const Piece *>> losses;
        const Chaos::Books books = m_books.get();
        for (const auto &piece : books.ledger) {
            auditPiece(*piece);
            if (needsCounting(*piece))
                losses[piece->service].push_back(piece.get());
        }
        for (const auto &[service, lost] : losses)
            auditLosses(service, lost, unfinished);
    }

    void auditPiece(const Piece &piece)
    {
        require(piece.begins <= 1, "no work runs twice");
        require(piece.begins == 0 || piece.isAccepted.value_or(true), "refused work never runs");
        require(piece.run <= piece.lastRunAllowed.value_or(piece.run),
                "work for one run never passes to a later one");
        m_tally.finished += int(piece.hasFinished);
        m_tally.cancelled += int(piece.isCancelled && piece.begins > 0 && !piece.hasFinished);
        if (!piece.answer)
            return;
        if (piece.answer->resultCount() != 1)
            return require(piece.isCancelled, "every call has a result");

        const Error error = piece.answer->result().error;
        const bool isRefused = error.is(Error::Kind::Unavailable);
        require(piece.begins == (isRefused ? 0 : 1), "a call runs once unless Unavailable");
        require(error || piece.hasFinished, "a call that succeeds has finished");
        m_tally.refused += int(isRefused);
    }

    // `unfinished` is from the Outcomes.
    void auditLosses(const QString &service, const std::vector<const Piece *> &losses,
                     QList<UnfinishedService> unfinished)
    {
        unfinished.removeIf([&](const auto &entry) { return entry.service != service; });
        const bool isAbandoned = std::ranges::any_of(unfinished, &UnfinishedService::abandoned);
        int lost = 0;
        int lostInShutdown = 0;
        for (const Piece *piece : losses) {
            // To be named as abandoned is the report of what the run had in hand.
            if (isAbandoned && (piece->begins > 0 || piece->lastRunAllowed))
                continue;
            ++lost;
            lostInShutdown += int(piece->isMadeInShutdown);
        }

        QStringList errors;
        for (const UnfinishedService &entry : std::as_const(unfinished))
            errors.append(entry.error.message());
        if (lossesCountedIn(errors) < lostInShutdown) {
            faults.add(QString("the Outcome counts the %1 that %2 lost in the shutdown: %3")
                           .arg(QString::number(lostInShutdown), service, errors.join("; ")));
        }

        // Lines are written on a helper thread, and so may come after the end.
        const auto isCounted = [&] { return lossesLogged(service) >= lost; };
        if (!serveUntil([&] { return isCounted() || mayHaveLeftOutLines(service); })) {
            faults.add(QString("the log counts the %1 that %2 lost: %3")
                           .arg(QString::number(lost), service, logged.get().text(service)));
        }
        (isCounted() ? m_tally.lossesCounted : m_tally.lossesUnchecked) += lost;
    }

    Tally &m_tally;
    Dice m_dice;
    QTimer m_onGui;
    RunningThread m_sharedThread;
    const Shared<Chaos::Books> m_books;
    std::shared_ptr<Chaos> m_chaos;
    std::stop_source m_parent;
    QFuture<Outcome> m_done;
    QFuture<Outcome> m_childrenDone;
    Controller::State m_toldState = Controller::State::NeverStarted;
    std::optional<Outcome> m_toldOutcome;
    QHash<quint64, quint64> m_revisions;
    bool m_slotDestroys = false;
};

int settingOf(const char *name, int otherwise)
{
    return qEnvironmentVariableIsSet(name) ? qEnvironmentVariableIntValue(name) : otherwise;
}

} // namespace

class tst_Chaos : public QObject
{
    Q_OBJECT

    int m_threads = 0;

public:
    // SeedReporter limits each lifecycle instead.
    static void initMain() { qputenv("QTEST_FUNCTION_TIMEOUT", "2000000000"); }

private Q_SLOTS:
    void initTestCase() { m_threads = threadCount(); }

    // Nobody has waited for the threads of abandoned services, which end by themselves.
    void cleanupTestCase()
    {
#ifndef Q_OS_WIN // whose own thread pool keeps threads for as long as it likes
        WAIT_UNTIL(threadCount() <= m_threads);
#endif
    }

    void lifecyclesKeepEveryPromise()
    {
        const quint64 first = settingOf("STEWARD_CHAOS_SEED", 1);
        const int count = settingOf("STEWARD_CHAOS_COUNT", UsualCount);
        QVERIFY2(count > 0, "STEWARD_CHAOS_COUNT must be a positive number");

        Tally tally;
        quint64 seed = first;
        const QtMessageHandler usualHandler = qInstallMessageHandler(noteMessage);
        for (SeedReporter reporter; seed < first + count && faults.entries().isEmpty(); ++seed) {
            reporter.begin(seed);
            Lifecycle(seed, tally).live();
        }
        qInstallMessageHandler(usualHandler);

        QVERIFY2(faults.entries().isEmpty(),
                 qPrintable(QString("Seed %1 broke: %2").arg(seed - 1).arg(faults.text())));
        qInfo("%d lifecycles: %d failures, %d with an abandonment", count, tally.failures,
              tally.abandonments);
        qInfo("Work: %d finished, %d refused, %d cancelled, %d lost and counted, %d lost beyond "
              "the log's limit",
              tally.finished, tally.refused, tally.cancelled, tally.lossesCounted,
              tally.lossesUnchecked);
        if (count >= UsualCount) {
            QVERIFY(tally.failures && tally.abandonments && tally.recoveries);
            QVERIFY(tally.finished && tally.refused && tally.lossesCounted);
        }
    }
};

QTEST_GUILESS_MAIN(tst_Chaos)
#include "tst_chaos.moc"
