#include "futures.h"
#include "testing.h"

#include <Steward/ServiceModel>
#include <Steward/Supervisor>

#include <QAbstractItemModelTester>
#include <QEventLoop>
#include <QScopeGuard>
#include <QSortFilterProxyModel>

using namespace Testing;

namespace {

/// A model under Qt's model tester, with a record of its signals.
struct Watched
{
    explicit Watched(QObject *source = nullptr)
    {
        model.setSource(source);
        const auto record = [this](auto signal, const char *name) {
            QObject::connect(&model, signal, [this, name] {
                const bool isOwnThread = std::this_thread::get_id() == thread;
                changes.add(isOwnThread ? name : "on another thread");
            });
        };
        record(&ServiceModel::modelReset, "reset");
        record(&ServiceModel::rowsInserted, "insert");
        record(&ServiceModel::rowsRemoved, "remove");
        record(&ServiceModel::dataChanged, "data");
        record(&ServiceModel::sourceChanged, "source");
    }

    QVariant at(int row, int role) const { return model.data(model.index(row), role); }
    ServiceState stateAt(int row) const
    {
        return at(row, ServiceModel::StateRole).value<ServiceState>();
    }

    QString names() const
    {
        QStringList names;
        for (int row = 0; row < model.rowCount(); ++row)
            names.append(at(row, Qt::DisplayRole).toString());
        return names.join(' ');
    }

    const std::thread::id thread = std::this_thread::get_id();
    Log changes;
    ServiceModel model;
    QAbstractItemModelTester tester{&model};
};

} // namespace

class tst_ServiceModel : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void init()
    {
        Warnings::watch();
        // Qt 6.12's model tester looks up QPixmap's type, which is not there without Qt Gui.
        Warnings::allow("instance of an invalid type, type id: 4097$");
    }

    void cleanup() { Warnings::verify(); }

    void rowsFollowTheOrderOfAdding()
    {
        Controller controller;
        VERIFY_OK(controller.addService(idle("z")));
        const Watched watched(&controller);
        QCOMPARE(watched.names(), "z");
        VERIFY_OK(controller.addHealthCheck({.name = "disk", .check = returns()}));
        VERIFY_OK(launch(controller, {idle("a"), idle("m")}));
        WAIT_COMPARE(watched.stateAt(2), ServiceState::Running);
        QCOMPARE(watched.names(), "z a m");
        QVERIFY(watched.changes.contains("insert"));
        QVERIFY(!watched.changes.contains("reset"));
        QVERIFY(!watched.at(3, Qt::DisplayRole).isValid());
    }

    void everyRoleHasItsNameAndValue()
    {
        Warnings::expectAbout("pump");
        Controller controller;
        VERIFY_OK(launch(
            controller,
            {{.name = "<b>pump</b>", .start = failsAtFirst(2), .restartPolicy = retry(1, Never)}}));
        const Watched watched(&controller);
        WAIT_COMPARE(watched.stateAt(0), ServiceState::Backoff);

        const ServiceInfo info = controller.services().first();
        const QVariantMap expected{
            {"name", "<b>pump</b>"},
            {"state", QVariant::fromValue(ServiceState::Backoff)},
            {"stateText", "Backoff"},
            {"health", QVariant::fromValue(Health::Unhealthy)},
            {"healthMessage", info.healthMessage},
            {"restartCount", 1},
            {"totalRestarts", 1},
            {"errorText", "not yet"},
            {"lastStarted", info.lastStarted},
            {"lastStopped", info.lastStopped},
            {"nextRestart", info.nextRestart},
            {"restartDeadline", QVariant::fromValue(info.restartDeadline)},
            {"canRestart", true},
            {"errorChain", QStringList{"not yet"}},
            {"stopErrorText", ""},
            {"history", QVariantList{QVariant::fromValue(info.history.first())}},
        };
        const QHash<int, QByteArray> roles = watched.model.roleNames();
        for (auto it = expected.begin(); it != expected.end(); ++it)
            QCOMPARE(watched.at(0, roles.key(it.key().toUtf8(), -1)), it.value());
    }

    void itShowsDependenciesAndProgress()
    {
        const Shared<Context> run;
        Controller controller;
        const Watched watched(&controller);
        VERIFY_OK(launch(controller, {{.name = "db", .autoStart = false, .start = returns()},
                                      {.name = "ui", .dependsOn = {"db"}, .start = returns()},
                                      {.name = "copy", .start = sharesContext(run)}}));
        const auto at = [&](int row, const char *role) {
            return watched.at(row, watched.model.roleNames().key(role, -1));
        };
        WAIT_COMPARE(at(1, "blockedBy"), "db");
        QCOMPARE(at(1, "stateText"), "Waiting");
        QCOMPARE(at(1, "dependsOn"), QStringList{"db"});
        QCOMPARE(at(1, "switchedOff"), false);
        WAIT_COMPARE(at(0, "stateText"), "Off");
        QCOMPARE(at(0, "switchedOff"), true);
        QCOMPARE(at(0, "canSwitch"), true);

        WAIT_COMPARE(watched.stateAt(2), ServiceState::Running);
        run.get().reportProgress(QString(5'000, 'x'), 0.25);
        WAIT_COMPARE(at(2, "progress"), 0.25);
        QCOMPARE(at(2, "progressText").toString().size(), 4'096);
        QCOMPARE(at(2, "progressReports"), 1);

        QCOMPARE(shutDown(controller), Outcome());
        QCOMPARE(at(0, "canSwitch"), false);
    }

    void itSwitchesAServiceOrSaysWhyNot()
    {
        Warnings::allow("^steward\\.");
        Service fixed = idle("fixed");
        fixed.noRestartReason = "it holds a licence";
        const Error leak(Error::Kind::InvalidState, "leak");
        Controller controller;
        VERIFY_OK(bringUp(controller, {{.name = "db", .stop = returns(leak)}, fixed}));
        Watched watched;
        QCOMPARE(watched.model.start("db"), "the model has no source");
        QCOMPARE(watched.model.stop("db"), "the model has no source");

        watched.model.setSource(&controller);
        QCOMPARE(watched.model.stop("db"), "");
        WAIT_COMPARE(watched.stateAt(0), ServiceState::Off);
        QVERIFY(watched.at(0, ServiceModel::StopErrorTextRole).toString().contains("leak"));
        QCOMPARE(watched.model.stop("db"), "");
        QCOMPARE(watched.model.start("db"), "");
        WAIT_COMPARE(watched.stateAt(0), ServiceState::Running);

        for (const auto request : {&ServiceModel::start, &ServiceModel::stop}) {
            QVERIFY((watched.model.*request)("fixed").contains("it holds a licence"));
            QVERIFY((watched.model.*request)("nobody").contains("nobody"));
        }
        QCOMPARE(watched.model.stop("db"), "");
        controller.stop();
        QVERIFY(watched.model.stop("db").contains("shutdown has begun"));
    }

    void itCountsItsRowsByHealth()
    {
        Warnings::expectAbout("broken");
        const Shared<CheckResult> answer({Health::Degraded, "slow"});
        auto supervisor = std::make_unique<Supervisor>();
        VERIFY_OK(supervisor->attach(idle("db")));
        ServiceModel model;
        QString counts;
        connect(&model, &ServiceModel::countsChanged, this, [&] {
            counts = QString("%1 %2 %3")
                         .arg(model.count())
                         .arg(model.degradedCount())
                         .arg(model.unhealthyCount());
        });
        model.setSource(supervisor.get());
        QCOMPARE(counts, "1 0 0");

        VERIFY_OK(supervisor->start());
        VERIFY_OK(supervisor->attach({.name = "pump", .status = answers(answer)}));
        VERIFY_OK(supervisor->attach({.name = "fan", .start = returns(Error("broken"))}));
        WAIT_COMPARE(counts, "3 1 1");
        VERIFY_OK(resultOf(supervisor->detach("fan")));
        WAIT_COMPARE(counts, "2 1 0");
        supervisor.reset();
        QCOMPARE(counts, "0 0 0");
    }

    void onlyChangedRolesAreSignalled()
    {
        const Shared<CheckResult> answer({Health::Degraded, "slow"});
        Controller controller;
        VERIFY_OK(bringUp(
            controller,
            {idle("db"), {.name = "pump", .status = answers(answer), .probeInterval = Never}}));
        QVERIFY(refresh(controller));
        const Watched watched(&controller);
        QList<int> changed;
        connect(&watched.model, &ServiceModel::dataChanged, this,
                [&](const QModelIndex &first, const QModelIndex &last, const QList<int> &roles) {
                    changed << first.row() << last.row() << roles;
                });

        answer.set({Health::Degraded, "slower"});
        QVERIFY(refresh(controller));
        WAIT_COMPARE(watched.at(1, ServiceModel::HealthMessageRole).toString(), "slower");
        QCOMPARE(changed, (QList<int>{1, 1, ServiceModel::HealthMessageRole}));
    }

    void signalsFromBeforeItsSourceWasSetDoNotTakeItBack()
    {
        Controller controller;
        VERIFY_OK(bringUp(controller, {idle("db")}));
        const Watched watched(&controller);
        QCOMPARE(watched.stateAt(0), ServiceState::Running);
        std::optional<ServiceState> delivered;
        connect(&controller, &Controller::serviceChanged, &watched.model,
                [&](const ServiceInfo &info) { delivered = info.state; });
        WAIT_UNTIL(delivered == ServiceState::Running);
        QCOMPARE(watched.changes.text(), "");
    }

    void aSupervisorsRowGivesAModelOfItsChildren()
    {
        Supervisor devices;
        VERIFY_OK(devices.attach(idle("printer")));
        Controller controller;
        VERIFY_OK(bringUp(controller, {idle("db"), devices.asService("devices")}));
        const Watched watched(&controller);
        QVERIFY(!watched.model.childrenOf(0));
        QVERIFY(!watched.model.childrenOf(2));

        const std::unique_ptr<ServiceModel> children = watched.model.childrenOf(1);
        QVERIFY(children);
        QCOMPARE(children->index(0).data().toString(), "printer");
        VERIFY_OK(devices.attach(idle("scanner")));
        WAIT_COMPARE(children->count(), 2);
    }

    void aNewSourceResetsIt()
    {
        Controller first, second;
        VERIFY_OK(first.addService(idle("old")));
        VERIFY_OK(second.addService(idle("new")));
        Watched watched(&first);
        watched.model.setSource(&first);
        QCOMPARE(watched.changes.text(), "");

        watched.model.setSource(&second);
        VERIFY_OK(bringUp(first, {idle("older")}));
        QCOMPARE(shutDown(first), Outcome());
        QCOMPARE(watched.changes.text(), "reset, source");
        QCOMPARE(watched.names(), "new");

        Warnings::expectAbout("Controller");
        watched.model.setSource(this);
        QCOMPARE(watched.model.source(), &second);
        watched.model.setSource(nullptr);
        QCOMPARE(watched.names(), "");
    }

    void itFollowsASupervisorRowByRow()
    {
        auto supervisor = std::make_unique<Supervisor>();
        VERIFY_OK(supervisor->attach(idle("z")));
        Watched watched(supervisor.get());
        QCOMPARE(watched.names(), "z");
        VERIFY_OK(supervisor->start());
        VERIFY_OK(supervisor->attach(idle("a")));
        VERIFY_OK(supervisor->attach(idle("m")));
        WAIT_COMPARE(watched.stateAt(2), ServiceState::Running);
        const QPersistentModelIndex last = watched.model.index(2);
        VERIFY_OK(resultOf(supervisor->detach("a")));
        WAIT_COMPARE(watched.names(), "z m");
        QCOMPARE(last.row(), 1);
        QCOMPARE(watched.model.restart("m"), "");
        WAIT_COMPARE(watched.at(1, ServiceModel::TotalRestartsRole).toInt(), 1);
        QCOMPARE(watched.changes.count("insert"), 2);
        QCOMPARE(watched.changes.count("remove"), 1);
        QVERIFY(!watched.changes.contains("reset"));
        QVERIFY(!watched.changes.contains("on another thread"));
        supervisor.reset();
        QCOMPARE(watched.model.rowCount(), 0);
    }

    void signalsFromBeforeItWasSetDoNotDisturbAReusedName()
    {
        Supervisor supervisor;
        VERIFY_OK(supervisor.start());
        for (const char *name : {"gone", "again"}) {
            VERIFY_OK(supervisor.attach(idle(name)));
            VERIFY_OK(resultOf(supervisor.detach(name)));
        }
        VERIFY_OK(supervisor.attach(idle("again")));
        const Watched watched(&supervisor);
        VERIFY_OK(supervisor.attach(idle("last")));
        WAIT_COMPARE(watched.names(), "again last");
        WAIT_COMPARE(watched.stateAt(0), ServiceState::Running);
        QCOMPARE(watched.changes.count("insert"), 1);
        QCOMPARE(watched.changes.count("remove"), 0);
    }

    void itEmptiesWhenItsSourceIsDestroyed()
    {
        auto controller = std::make_unique<Controller>();
        VERIFY_OK(bringUp(*controller, {idle("a"), idle("b")}));
        const Watched watched(controller.get());
        controller.reset();
        WAIT_COMPARE(watched.model.rowCount(), 0);
        QVERIFY(!watched.model.source());
        QVERIFY(watched.changes.contains("source"));
        QVERIFY(!watched.changes.contains("reset"));
    }

    void restartReachesTheController()
    {
        Warnings::allow("^steward\\.");
        const Counter runs;
        Controller controller;
        Watched watched;
        QVERIFY(!watched.model.restart("db").isEmpty());
        watched.model.setSource(&controller);
        VERIFY_OK(bringUp(controller, {{.name = "db", .start = failsAtFirst(0, runs)}}));
        QVERIFY(watched.model.restart("nobody").contains("nobody"));
        QCOMPARE(watched.model.restart("db"), QString());
        WAIT_COMPARE(runs.value(), 2);
    }

    void manyThreadsChangeItOnlyOnItsOwn()
    {
        Warnings::expectAbout("flaky");
        Controller controller;
        Watched watched(&controller);
        QSortFilterProxyModel sorted;
        sorted.setSourceModel(&watched.model);
        sorted.setSortRole(ServiceModel::TotalRestartsRole);
        sorted.sort(0);
        const QAbstractItemModelTester tester(&sorted);
        constexpr int count = 8;
        for (int i = 0; i < count; ++i) {
            VERIFY_OK(controller.addService({.name = "flaky " + QString::number(i),
                                             .start = failsAtFirst(20 - i),
                                             .restartPolicy = retry(20, 1ms)}));
        }
        VERIFY_OK(controller.start());
        WAIT_UNTIL(controller.readiness().healthy);
        QCOMPARE(shutDown(controller), Outcome());

        for (int row = 0; row < count; ++row) {
            QCOMPARE(watched.stateAt(row), ServiceState::Stopped);
            QCOMPARE(sorted.mapToSource(sorted.index(row, 0)).row(), count - 1 - row);
        }
        QVERIFY(!watched.changes.contains("on another thread"));
        QVERIFY(!watched.changes.contains("reset"));
    }

    void longTextsAreCut()
    {
        Warnings::allow("^steward\\.");
        const QString name(5'000, 'n');
        const Error error(QString(5'000, 'e'), Error(QString(5'000, 'c')));
        Controller controller;
        Watched watched(&controller);
        VERIFY_OK(
            launch(controller,
                   {{.name = name, .start = returns(error), .importance = Importance::Optional},
                    {.name = "stopper", .stop = returns(error)}}));
        WAIT_COMPARE(watched.stateAt(0), ServiceState::Failed);
        WAIT_COMPARE(watched.stateAt(1), ServiceState::Running);
        QCOMPARE(watched.model.restart(watched.at(0, ServiceModel::NameRole).toString()), "");

        QStringList texts = watched.at(0, ServiceModel::ErrorChainRole).toStringList().last(2);
        for (const int role : {int(Qt::DisplayRole), int(ServiceModel::HealthMessageRole),
                               int(ServiceModel::ErrorTextRole)})
            texts.append(watched.at(0, role).toString());
        texts.append(watched.model.restart(name + name));
        shutDown(controller);
        texts.append(watched.at(1, ServiceModel::StopErrorTextRole).toString());
        for (const QString &text : std::as_const(texts)) {
            QCOMPARE(text.size(), 4'096);
            QVERIFY(text.endsWith("cut)"));
        }
    }

    void aHugeCauseIsCutLikeTheWholeMessage()
    {
        Warnings::allow("^steward\\.");
        const QString cause(5'000'000, 'c');
        Controller controller;
        const Watched watched(&controller);
        VERIFY_OK(launch(controller,
                         {{.name = "pump", .start = returns(Error("refused", Error(cause)))}}));
        WAIT_COMPARE(watched.stateAt(0), ServiceState::Failed);
        QCOMPARE(watched.at(0, ServiceModel::ErrorTextRole).toString(),
                 ("refused: " + cause).first(4'074) + "... (the rest was cut)");
    }

    void shutdownForbidsRestartsWithOneSignalForAdjacentRows()
    {
        Service fixed = idle("fixed");
        fixed.noRestartReason = "it holds a licence";
        Controller controller;
        VERIFY_OK(bringUp(controller, {idle("a"), idle("b"), fixed, idle("c"), idle("d")}));
        const Watched watched(&controller);
        QStringList ranges;
        connect(
            &watched.model, &ServiceModel::dataChanged,
            [&](const QModelIndex &first, const QModelIndex &last, const QList<int> &roles) {
                if (roles == QList<int>{ServiceModel::CanRestartRole, ServiceModel::CanSwitchRole})
                    ranges.append(QString("%1-%2").arg(first.row()).arg(last.row()));
            });
        QCOMPARE(shutDown(controller), Outcome());
        QCOMPARE(ranges.join(' '), "0-1 3-4");
        QCOMPARE(watched.at(0, ServiceModel::CanSwitchRole), false);
    }

    void anotherReceiversEventLoopLeavesNoStaleRow_data()
    {
        QTest::addColumn<int>("detaches");
        QTest::addColumn<int>("attaches");
        QTest::newRow("it starts") << 0 << 0;
        QTest::newRow("it leaves") << 1 << 0;
        QTest::newRow("its name is used again") << 1 << 1;
        QTest::newRow("its successor leaves too") << 2 << 1;
    }

    void anotherReceiversEventLoopLeavesNoStaleRow()
    {
        QFETCH(int, detaches);
        QFETCH(int, attaches);
        Supervisor supervisor;
        bool closed = false;
        const auto messageBox = [&] {
            for (int i = 0; i < detaches; ++i) {
                VERIFY_OK(resultOf(supervisor.detach("a")));
                if (i < attaches)
                    VERIFY_OK(supervisor.attach(idle("a")));
            }
            if (attaches == detaches)
                BLOCK_UNTIL(stateOf(supervisor, "a") == ServiceState::Running);
            bool heardAll = false;
            const QObject context;
            connect(&supervisor, &Supervisor::serviceAdded, &context,
                    [&](const ServiceInfo &info) { heardAll = info.name == "last"; });
            VERIFY_OK(supervisor.attach(idle("last")));
            WAIT_UNTIL(heardAll);
            closed = true;
        };
        connect(&supervisor, &Supervisor::serviceAdded, this, messageBox, Qt::SingleShotConnection);
        const Watched watched(&supervisor);
        VERIFY_OK(supervisor.start());
        VERIFY_OK(supervisor.attach(idle("a")));
        WAIT_UNTIL(closed);
        QCOMPARE(watched.names(), attaches == detaches ? "a last" : "last");
        WAIT_COMPARE(watched.stateAt(0), ServiceState::Running);
    }

    void itLosesAChildThatLeftWhileTheSourcesThreadWasFrozen()
    {
        const Shared<Supervisor *> shared;
        const Gate frozen;
        const Counter added;
        Watched watched;
        const std::jthread owner([&](const std::stop_token &finished) {
            const QEventLoop givesTheThreadADispatcher;
            Supervisor supervisor({.maxChildren = 1});
            connect(&supervisor, &Supervisor::serviceAdded, [added] { added.next(); });
            shared.set(&supervisor);
            frozen.pass();
            eventually([&] { return finished.stop_requested(); });
        });
        const auto thaw = qScopeGuard([&] { frozen.open(); });
        BLOCK_UNTIL(frozen.isReached());
        Supervisor &supervisor = *shared.get();
        VERIFY_OK(supervisor.start());
        VERIFY_OK(supervisor.attach(idle("fills the queue")));
        VERIFY_OK(resultOf(supervisor.detach("fills the queue")));

        VERIFY_OK(supervisor.attach(idle("listed")));
        watched.model.setSource(&supervisor);
        QCOMPARE(watched.names(), "listed");
        VERIFY_OK(resultOf(supervisor.detach("listed")));
        VERIFY_OK(supervisor.attach(idle("last")));
        frozen.open();
        WAIT_COMPARE(watched.names(), "last");
        // Of the listed child, only the removal was kept.
        QCOMPARE(added.value(), 2);
    }

    void itsSourceMayLiveOnAnotherThread()
    {
        const Shared<Controller *> shared;
        const Gate done;
        Watched watched;
        {
            const std::jthread owner([&] {
                Controller controller;
                shared.set(&controller);
                done.pass();
                if (!bringUp(controller, {idle("db")}))
                    shutDown(controller);
                blockUntil([&] { return shared.get() == nullptr; });
            });
            blockUntil([&] { return done.isReached(); });
            watched.model.setSource(shared.get());
            done.open();
            WAIT_COMPARE(watched.stateAt(0), ServiceState::Stopped);
            shared.set(nullptr);
        }
        WAIT_COMPARE(watched.model.rowCount(), 0);
        QVERIFY(!watched.changes.contains("on another thread"));
    }
};

QTEST_GUILESS_MAIN(tst_ServiceModel)
#include "tst_servicemodel.moc"
