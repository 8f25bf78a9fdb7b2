#include "testing.h"
#include "threads.h"

#include <Steward/Steward>

#include <QAbstractItemModelTester>
#include <QTimer>

using namespace Testing;

namespace {

// Under Qt's model tester.
struct Tree : ServiceTreeModel
{
    explicit Tree(ServiceGroup *group) { setSource(group); }

    // For example "db devices(a b)".
    QString outline(const QModelIndex &parent = {}) const
    {
        QStringList rows;
        for (int row = 0; row < rowCount(parent); ++row) {
            const QModelIndex at = index(row, 0, parent);
            rows.append(at.data().toString()
                        + (hasChildren(at) ? '(' + outline(at) + ')' : QString()));
        }
        return rows.join(' ');
    }

    QString cells(const QModelIndex &row) const
    {
        QStringList texts;
        for (int column = 0; column < columnCount(); ++column)
            texts.append(row.siblingAtColumn(column).data().toString());
        return texts.join('|');
    }

    QAbstractItemModelTester tester{this};
};

} // namespace

class tst_ServiceTreeModel : public QObject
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

    void hasHeaders()
    {
        const Tree tree(nullptr);
        QStringList titles;
        for (int column = 0; column < tree.columnCount(); ++column)
            titles.append(tree.headerData(column, Qt::Horizontal).toString());
        QCOMPARE(titles.join('|'), "Service|State|Health|Restarts|Message");
        QCOMPARE(tree.rowCount(), 0);
    }

    void nestsToAnyDepth()
    {
        Supervisor devices;
        Supervisor hub;
        Controller controller;
        Tree tree(&controller);
        VERIFY_OK(devices.attach(idle("early")));
        VERIFY_OK(addAll(controller, {idle("db"), devices.asService("devices")}));
        WAIT_COMPARE(tree.outline(), "db devices(early)");
        VERIFY_OK(controller.start());
        VERIFY_OK(devices.attach(hub.asService("hub")));
        VERIFY_OK(hub.attach(idle("leaf")));
        WAIT_COMPARE(tree.outline(), "db devices(early hub(leaf))");
        QCOMPARE(Tree(&controller).outline(), tree.outline());

        const QPersistentModelIndex leaf = tree.index(0, 0, tree.index(1, 0, tree.index(1, 0)));
        devices.detach("early");
        WAIT_COMPARE(tree.outline(), "db devices(hub(leaf))");
        QCOMPARE(leaf.parent().row(), 0);
        WAIT_COMPARE(tree.cells(leaf), "leaf|Running|Healthy|0|");
        devices.detach("hub");
        WAIT_COMPARE(tree.outline(), "db devices");
        QVERIFY(!leaf.isValid());
    }

    void showsAndControlsAChild()
    {
        Warnings::allowAbout("pump");
        Supervisor devices;
        Controller controller;
        VERIFY_OK(devices.attach({.name = "pump", .start = failsAtFirst(1)}));
        VERIFY_OK(launch(controller, {idle("pump"), devices.asService("devices")}));
        Tree tree(&controller);
        const QModelIndex pump = tree.index(0, 0, tree.index(1, 0));
        int changes = 0;
        connect(&tree, &Tree::dataChanged, this,
                [&](const QModelIndex &first, const QModelIndex &last) {
                    changes += first == pump && last == pump.siblingAtColumn(Tree::MessageColumn);
                });
        WAIT_UNTIL(tree.cells(pump).startsWith("pump|Failed|Unhealthy|0|")
                   && tree.cells(pump).endsWith("not yet"));
        QCOMPARE(tree.restart(pump), QString());
        WAIT_UNTIL(tree.cells(pump).startsWith("pump|Running|Healthy|")
                   && tree.cells(pump).contains("|Last failure: "));
        QVERIFY(changes > 0);
        QCOMPARE(tree.stop(pump.siblingAtColumn(2)), QString());
        WAIT_UNTIL(tree.cells(pump).startsWith("pump|Off||"));
        QVERIFY(!infoOf(controller, "pump").switchedOff);
        QCOMPARE(tree.start(pump), QString());
        WAIT_COMPARE(pump.data(ServiceModel::StateRole).value<ServiceState>(),
                     ServiceState::Running);
        QVERIFY(!tree.restart({}).isEmpty());

        shutDown(controller);
        WAIT_UNTIL(!pump.data(ServiceModel::CanRestartRole).toBool());
    }

    void isNotHealthyBeforeTheFirstAnswer()
    {
        const Gate gate;
        Supervisor devices;
        const auto release = qScopeGuard([&] { gate.open(); });
        const Tree tree(&devices);
        Service pump{.name = "pump", .status = blocksAt<CheckResult>(gate)};
        pump.probeTimeout = 1h;
        VERIFY_OK(devices.attach(pump));
        VERIFY_OK(devices.start());
        WAIT_COMPARE(tree.cells(tree.index(0, 0)), "pump|Running|Not ready|0|");
        gate.open();
        WAIT_COMPARE(tree.cells(tree.index(0, 0)), "pump|Running|Healthy|0|");
    }

    void losesTheRowsOfADestroyedGroup()
    {
        auto devices = std::make_unique<Supervisor>();
        auto controller = std::make_unique<Controller>();
        VERIFY_OK(devices->attach(idle("a")));
        VERIFY_OK(bringUp(*controller, {idle("db"), devices->asService("devices")}));
        Tree tree(controller.get());
        int sourceChanges = 0;
        connect(&tree, &Tree::sourceChanged, this, [&] { ++sourceChanges; });
        QCOMPARE(controller->supervisorOf("devices"), devices.get());
        QVERIFY(!controller->supervisorOf("db") && !controller->supervisorOf("nothing"));

        devices.reset();
        QVERIFY(!controller->supervisorOf("devices"));
        QCOMPARE(tree.outline(), "db devices");
        QCOMPARE(Tree(controller.get()).outline(), "db devices");
        QCOMPARE(sourceChanges, 0);
        controller.reset();
        QCOMPARE(tree.outline(), "");
        QCOMPARE(sourceChanges, 1);
    }

    void aSupervisorMayBeDestroyedOnItsOwnThread()
    {
        if (UnderThreadSanitizer)
            QSKIP("ThreadSanitizer cannot follow a queued signal through Qt");
        RunningThread thread;
        Supervisor root;
        Tree tree(&root);
        for (int round = 0; round < 30; ++round) {
            auto *nested = new Supervisor;
            VERIFY_OK(nested->attach(idle("a")));
            nested->moveToThread(&thread);
            VERIFY_OK(root.attach(nested->asService("nested")));
            if (round % 2 == 0)
                WAIT_COMPARE(tree.outline(), "nested(a)");
            nested->deleteLater();
            WAIT_COMPARE(tree.outline(), "nested");
            root.detach("nested");
            WAIT_COMPARE(tree.outline(), "");
        }
    }

    void aSupervisorThatARunStartsIsShownForThatRun()
    {
        if (UnderThreadSanitizer)
            QSKIP("ThreadSanitizer cannot follow a queued signal through Qt");
        const auto start = [runs = Counter()](const Context &context) {
            auto *children = context.store(std::make_unique<Supervisor>());
            const Error refusal = children->attach(idle(QString::number(runs.next())));
            return refusal ? refusal : children->start();
        };
        Controller controller;
        VERIFY_OK(controller.addService({.name = "session", .start = start}));
        const Tree tree(&controller);
        ServiceWatcher watcher;
        watcher.setSource(&controller);
        watcher.setName("session/2");
        VERIFY_OK(controller.start());
        WAIT_COMPARE(tree.outline(), "session(1)");
        VERIFY_OK(controller.restartService("session"));
        WAIT_COMPARE(tree.outline(), "session(2)");
        WAIT_COMPARE(watcher.info().state, ServiceState::Running);
        controller.stopService("session");
        WAIT_COMPARE(tree.outline(), "session");
    }

    void aLargeGroupChangesInBatches()
    {
        Supervisor hub;
        VERIFY_OK(hub.attach(idle("leaf")));
        auto devices = std::make_unique<Supervisor>();
        QStringList names;
        for (int i = 0; i < 200; ++i) {
            names.append(QString::number(i));
            VERIFY_OK(devices->attach(idle(names.last())));
        }
        Tree tree(devices.get());
        for (const char *name : {"a", "b", "brief"})
            VERIFY_OK(devices->attach(idle(name)));
        VERIFY_OK(devices->attach(hub.asService("hub")));
        devices->stopService("b");
        for (const char *name : {"brief", "7", "8", "199"}) {
            devices->detach(name);
            names.removeOne(name);
        }
        WAIT_COMPARE(tree.outline(), names.join(' ') + " a b hub(leaf)");
        QVERIFY(tree.index(198, 0).data(ServiceModel::SwitchedOffRole).toBool());

        // A batch is still to come when the group goes.
        VERIFY_OK(devices->attach(idle("late")));
        devices->detach("0");
        connect(devices.get(), &Supervisor::serviceRemoved, this, [&] { devices.reset(); });
        WAIT_UNTIL(!devices);
        bool isPastTheBatch = false; // timers fire in the order that they fall due
        QTimer::singleShot(20ms, Qt::PreciseTimer, &tree, [&] { isPastTheBatch = true; });
        WAIT_UNTIL(isPastTheBatch);
        QCOMPARE(tree.outline(), "");
    }

    void aSupervisorInsideItselfIsShownOnce()
    {
        Supervisor loop;
        VERIFY_OK(loop.attach(loop.asService("again")));
        QCOMPARE(Tree(&loop).outline(), "again");
    }
};

QTEST_GUILESS_MAIN(tst_ServiceTreeModel)
#include "tst_servicetreemodel.moc"
