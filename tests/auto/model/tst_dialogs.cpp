// A slot runs an event loop, as a dialog does, while the services go on changing.

#include "testing.h"

#include <Steward/Steward>

#include <QAbstractItemModelTester>
#include <QItemSelectionModel>
#include <QSortFilterProxyModel>

using namespace Testing;

namespace {

QStringList rowsOf(const QAbstractItemModel &model, const QModelIndex &parent = {})
{
    QStringList rows;
    for (int row = 0; row < model.rowCount(parent); ++row) {
        const QModelIndex index = model.index(row, 0, parent);
        rows.append(index.data(ServiceModel::NameRole).toString() + ' '
                    + index.data(ServiceModel::StateTextRole).toString());
        if (model.hasChildren(index))
            rows += rowsOf(model, index);
    }
    rows.sort();
    return rows;
}

// Delivers the group's signals until all that has happened so far has been emitted.
void hearOut(Supervisor &supervisor)
{
    bool isHeard = false;
    const QObject connection;
    QObject::connect(&supervisor, &Supervisor::serviceRemoved, &connection,
                     [&](const QString &name) { isHeard |= name == "marker"; });
    VERIFY_OK(supervisor.attach(idle("marker")));
    supervisor.detach("marker");
    WAIT_UNTIL(isHeard);
}

void changeEverything(Supervisor &supervisor, Supervisor &hub)
{
    supervisor.detach("a").waitForFinished();
    supervisor.detach("c").waitForFinished();
    supervisor.stopService("d").waitForFinished();
    VERIFY_OK(supervisor.attach(idle("a")));
    hub.detach("x").waitForFinished();
    VERIFY_OK(hub.attach(idle("y")));
    hearOut(supervisor);
    hearOut(hub);
}

// Calls `dialog` from the first emission of the signal with this name.
class Dialog : public QObject
{
    Q_OBJECT

public:
    Dialog(const QObject &sender, const QByteArray &signal, std::function<void()> dialog)
        : m_dialog(std::move(dialog))
    {
        const QMetaObject *type = sender.metaObject();
        const QMetaMethod slot = staticMetaObject.method(staticMetaObject.indexOfSlot("open()"));
        for (int index = 0; index < type->methodCount(); ++index) {
            if (type->method(index).name() == signal)
                connect(&sender, type->method(index), this, slot);
        }
    }

    bool hasClosed = false;

private Q_SLOTS:
    void open()
    {
        if (const std::function<void()> dialog = std::exchange(m_dialog, {})) {
            dialog();
            hasClosed = true;
        }
    }

private:
    std::function<void()> m_dialog;
};

} // namespace

class tst_Dialogs : public QObject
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

    void aModelEndsUpRight_data()
    {
        QTest::addColumn<bool>("isTree");
        QTest::addColumn<QByteArray>("signal");
        QTest::addColumn<QByteArray>("meanwhile");
        for (const bool isTree : {false, true}) {
            for (const char *signal : {"currentChanged", "rowsAboutToBeInserted", "rowsInserted",
                                       "rowsAboutToBeRemoved", "rowsRemoved", "dataChanged",
                                       "modelAboutToBeReset", "modelReset", "sourceChanged"}) {
                for (const char *meanwhile : {"changes", "another source", "destruction"}) {
                    QTest::addRow("%s, %s, %s", isTree ? "tree" : "list", signal, meanwhile)
                        << isTree << QByteArray(signal) << QByteArray(meanwhile);
                }
            }
        }
    }

    void aModelEndsUpRight()
    {
        QFETCH(bool, isTree);
        QFETCH(QByteArray, signal);
        QFETCH(QByteArray, meanwhile);
        Supervisor hub;
        auto supervisor = std::make_unique<Supervisor>();
        VERIFY_OK(hub.attach(idle("x")));
        for (const char *name : {"a", "b", "c", "d"})
            VERIFY_OK(supervisor->attach(idle(name)));
        VERIFY_OK(supervisor->attach(hub.asService("hub")));
        VERIFY_OK(supervisor->start());
        BLOCK_UNTIL(stateOf(hub, "x") == ServiceState::Running);

        ServiceModel list;
        ServiceTreeModel tree;
        QAbstractItemModel &model = isTree ? static_cast<QAbstractItemModel &>(tree) : list;
        const auto setSource = [&](Supervisor *source) {
            isTree ? tree.setSource(source) : list.setSource(source);
        };
        const bool isInReset = signal.startsWith("model") || signal == "sourceChanged";
        if (!isInReset)
            setSource(supervisor.get());
        QItemSelectionModel selection(&model);
        selection.setCurrentIndex(model.index(1, 0), QItemSelectionModel::Select);

        const QObject &sender =
            signal == "currentChanged" ? static_cast<QObject &>(selection) : model;
        const Dialog dialog(sender, signal, [&] {
            changeEverything(*supervisor, hub);
            if (meanwhile == "another source")
                setSource(&hub);
            if (meanwhile == "destruction")
                supervisor.reset();
        });
        // These hear of each change after the dialog's slot has.
        QSortFilterProxyModel proxy;
        proxy.setSourceModel(&model);
        proxy.sort(0);
        const QAbstractItemModelTester tester(&model);
        const QAbstractItemModelTester proxyTester(&proxy);

        supervisor->detach("b").waitForFinished();
        VERIFY_OK(supervisor->attach(idle("e")));
        setSource(supervisor.get());
        WAIT_UNTIL(dialog.hasClosed);

        QStringList expected;
        if (meanwhile == "changes")
            expected = QStringList{"a Running", "d Off", "e Running", "hub Running"};
        if (meanwhile == "another source" || (meanwhile == "changes" && isTree))
            expected.append("y Running");
        WAIT_COMPARE(rowsOf(proxy), expected);
        QCOMPARE(rowsOf(model), expected);
    }

    void whatNoViewDependsOnStaysCurrentMeanwhile_data()
    {
        QTest::addColumn<QByteArray>("signal");
        for (const char *signal : {"countsChanged", "verdictChanged", "infoChanged"})
            QTest::newRow(signal) << QByteArray(signal);
    }

    void whatNoViewDependsOnStaysCurrentMeanwhile()
    {
        QFETCH(QByteArray, signal);
        Supervisor supervisor;
        VERIFY_OK(supervisor.start());
        ServiceModel model;
        HealthSummary summary;
        ServiceWatcher watcher;
        model.setSource(&supervisor);
        summary.setSource(&supervisor);
        watcher.setSource(&supervisor);
        watcher.setName("a");

        const QObject &sender = signal == "countsChanged"    ? static_cast<QObject &>(model)
                                : signal == "verdictChanged" ? static_cast<QObject &>(summary)
                                                             : watcher;
        const Dialog dialog(sender, signal, [&] {
            supervisor.stopService("a");
            VERIFY_OK(supervisor.attach(idle("b")));
            WAIT_COMPARE(rowsOf(model), QStringList({"a Off", "b Running"}));
            WAIT_COMPARE(summary.text(), "Partly switched off · a: switched off");
            WAIT_COMPARE(watcher.info().state, ServiceState::Off);
        });
        VERIFY_OK(supervisor.attach(idle("a")));
        WAIT_UNTIL(dialog.hasClosed);
    }

    void aLaterReceiverEndsUpWithTheNewestSummary()
    {
        Supervisor supervisor;
        VERIFY_OK(supervisor.start());
        HealthSummary summary;
        summary.setSource(&supervisor);
        const Dialog dialog(summary, "textChanged",
                            [&] { WAIT_COMPARE(summary.verdict(), HealthSummary::Healthy); });
        QString label;
        connect(&summary, &HealthSummary::textChanged, this,
                [&](const QString &text) { label = text; });
        VERIFY_OK(supervisor.attach(idle("a")));
        WAIT_UNTIL(dialog.hasClosed);
        QCOMPARE(label, "Everything is working");
    }

    void anIndexFromBeforeADialogStillMeansItsService()
    {
        Supervisor supervisor;
        for (const char *name : {"a", "b", "c"})
            VERIFY_OK(supervisor.attach(idle(name)));
        VERIFY_OK(supervisor.start());
        ServiceTreeModel model;
        model.setSource(&supervisor);
        const QModelIndex a = model.index(0, 0);
        const QModelIndex b = model.index(1, 0);
        supervisor.detach("a");
        WAIT_COMPARE(model.rowCount(), 2);

        QCOMPARE(model.stop(a), "the index is not a row of this model");
        QCOMPARE(model.stop(b), "");
        WAIT_COMPARE(rowsOf(model), QStringList({"b Off", "c Running"}));
    }

    void childrenThatComeAndGoMeanwhileAreNotKept()
    {
        Supervisor supervisor;
        VERIFY_OK(supervisor.start());
        ServiceModel model;
        model.setSource(&supervisor);
        int insertions = 0;
        connect(&model, &ServiceModel::rowsInserted, this, [&] { ++insertions; });
        const Dialog dialog(model, "rowsInserted", [&] {
            for (int child = 0; child < 20; ++child)
                hearOut(supervisor);
        });
        VERIFY_OK(supervisor.attach(idle("a")));
        WAIT_UNTIL(dialog.hasClosed);
        QCOMPARE(insertions, 1);
    }
};

QTEST_GUILESS_MAIN(tst_Dialogs)
#include "tst_dialogs.moc"
