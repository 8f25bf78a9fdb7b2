// The tree and the summary in plain widgets. Set STEWARD_SCREENSHOTS to a directory for a picture.

#include "testing.h"

#include <Steward/Steward>

#include <QLabel>
#include <QTextDocumentFragment>
#include <QTreeView>

using namespace Testing;

namespace {

// Counts the rows that the view lays out: it asks each of them whether it has children.
struct CountingTree : ServiceTreeModel
{
    bool hasChildren(const QModelIndex &parent = {}) const override
    {
        ++rowsLaidOut;
        return ServiceTreeModel::hasChildren(parent);
    }

    mutable qint64 rowsLaidOut = 0;
};

} // namespace

class tst_Widgets : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void init()
    {
        Warnings::watch();
        Warnings::allow("^default: This plugin does not support");
    }

    void cleanup() { Warnings::verify(); }

    void usersTextStaysText()
    {
        Warnings::allowAbout("paper");
        const QString name = "<b>printer</b> &amp;";
        const QString failure = "<img src='x'>  no paper\nin tray 2";
        Supervisor devices;
        Supervisor hub;
        Controller controller;
        VERIFY_OK(devices.attach({.name = name, .start = returns(Error(failure))}));
        VERIFY_OK(devices.attach(hub.asService("hub")));
        VERIFY_OK(hub.attach(idle("scanner")));
        VERIFY_OK(hub.attach({.name = "scales", .autoStart = false, .start = returns()}));
        VERIFY_OK(launch(controller, {idle("database"), devices.asService("devices")}));

        ServiceTreeModel model;
        model.setSource(&controller);
        QTreeView view;
        view.setModel(&model);
        view.expandAll();
        view.resize(800, 200);
        view.setColumnWidth(0, 200);
        view.show();
        const QModelIndex printer = model.index(0, 0, model.index(1, 0));
        const QModelIndex message = printer.siblingAtColumn(ServiceTreeModel::MessageColumn);
        WAIT_UNTIL(message.data().toString().endsWith("<img src='x'>  no paper in tray 2"));
        QCOMPARE(printer.data().toString(), name);
        QCOMPARE(view.visualRect(printer).height(), view.visualRect(model.index(0, 0)).height());

        // A tool tip is a QLabel that guesses the format.
        const auto shownInToolTip = [](const QModelIndex &cell) {
            const QString tip = cell.data(Qt::ToolTipRole).toString();
            return Qt::mightBeRichText(tip) ? QTextDocumentFragment::fromHtml(tip).toPlainText()
                                            : tip;
        };
        QCOMPARE(shownInToolTip(printer), name);
        QVERIFY2(shownInToolTip(message).endsWith(failure), qPrintable(shownInToolTip(message)));

        WAIT_COMPARE(model.index(1, ServiceTreeModel::HealthColumn).data().toString(), "Degraded");
        if (const QString folder = qEnvironmentVariable("STEWARD_SCREENSHOTS"); !folder.isEmpty())
            QVERIFY(view.grab().save(folder + "/tree.png"));
    }

    void tenThousandChildrenDoNotKeepTheViewLayingOut()
    {
        // They all stop on this thread, which a sanitizer slows past any time that they have.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
        constexpr int Children = 2'000;
#else
        constexpr int Children = 10'000;
#endif
        Supervisor devices;
        Controller controller;
        VERIFY_OK(bringUp(controller, {devices.asService("devices")}));
        CountingTree model;
        model.setSource(&controller);
        QTreeView view;
        view.setModel(&model);
        view.setUniformRowHeights(true);
        const QModelIndex parent = model.index(0, 0);
        view.expand(parent);
        view.show();

        const Stopwatch stopwatch;
        for (int i = 0; i < Children; ++i) {
            Service child = idle(QString::number(i));
            child.thread = thread();
            child.stopTimeout = 1min;
            VERIFY_OK(devices.attach(child));
        }
        // In steps, so that the test needs progress and not speed.
        constexpr int Step = 1'000;
        for (int row = Step - 1; row < Children; row += Step) {
            WAIT_UNTIL(model.index(row, 0, parent).data(ServiceModel::StateRole)
                       == QVariant::fromValue(ServiceState::Running));
        }
        for (int i = 0; i < Children; ++i)
            devices.detach(QString::number(i));
        for (int left = Children - Step; left >= 0; left -= Step)
            WAIT_UNTIL(model.rowCount(parent) <= left);
        // A slow machine has time for more batches.
        QVERIFY2(model.rowsLaidOut < 5 * Children + 75 * (stopwatch.elapsed() / 1ms),
                 QByteArray::number(model.rowsLaidOut));
    }

    void theSummaryIsOneLine()
    {
        Warnings::allowAbout("paper");
        HealthSummary summary;
        QLabel label(summary.text());
        connect(&summary, &HealthSummary::textChanged, &label, &QLabel::setText);
        QCOMPARE(label.text(), "No services");

        const Shared<Context> printer;
        auto controller = std::make_unique<Controller>();
        summary.setSource(controller.get());
        QCOMPARE(label.text(), "Not started");
        QVERIFY(summary.isNeutral());
        VERIFY_OK(launch(*controller, {{.name = "printer", .start = sharesContext(printer)}}));
        WAIT_COMPARE(label.text(), "Everything is working");
        QCOMPARE(summary.health(), Health::Ok);
        printer.get().fail(Error("no\npaper"));
        WAIT_COMPARE(label.text(), "Needs attention · printer: no paper");
        QCOMPARE(summary.health(), Health::Unhealthy);
        controller.reset();
        QCOMPARE(label.text(), "No services");
    }
};

QTEST_MAIN(tst_Widgets)
#include "tst_widgets.moc"
