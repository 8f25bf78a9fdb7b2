#include "mainwindow.h"

#include "savingdialog.h"
#include "settingsdialog.h"
#include "statuslabel.h"

#include <Steward/ServiceTreeModel>

#include <QCloseEvent>
#include <QHeaderView>
#include <QSplitter>
#include <QStatusBar>
#include <QToolBar>
#include <QTreeWidget>

using Steward::Controller;
using Steward::ServiceState;

MainWindow::MainWindow(Logger *logger) : m_logger(logger), m_totals(new QTreeWidget)
{
    setWindowTitle("Data logger");
    resize(720, 400);
    Controller *controller = &logger->controller();

    QToolBar *tools = addToolBar("Tools");
    tools->setMovable(false);
    tools->toggleViewAction()->setVisible(false);
    m_connect = tools->addAction("Connect", logger, &Logger::connectToServer);
    m_disconnect = tools->addAction("Disconnect", logger, &Logger::disconnectFromServer);
    tools->addAction("Settings…", this, &MainWindow::editSettings);
    tools->addSeparator();
    tools->addAction("Restart database", logger, &Logger::restartDatabase);

    m_totals->setHeaderLabels({"Sensor", "Samples", "Latest value"});
    m_totals->header()->setSectionResizeMode(QHeaderView::Stretch);
    m_totals->setRootIsDecorated(false);

    auto *services = new Steward::ServiceTreeModel(this);
    services->setSource(controller);
    auto *serviceView = new QTreeView;
    serviceView->setObjectName("services");
    serviceView->setModel(services);

    auto *splitter = new QSplitter(Qt::Vertical);
    splitter->addWidget(m_totals);
    splitter->addWidget(serviceView);
    setCentralWidget(splitter);

    statusBar()->setSizeGripEnabled(false);
    statusBar()->addPermanentWidget(new StatusLabel(controller), 1);
    new SavingDialog(controller, this);

    connect(logger, &Logger::summarized, this, &MainWindow::showTotals);
    connect(controller, &Controller::serviceChanged, this, &MainWindow::enableActions);
    enableActions();
}

// The window stays while the services stop. Steward::exec() quits when they have.
void MainWindow::closeEvent(QCloseEvent *event)
{
    m_logger->controller().stop();
    event->setAccepted(m_logger->controller().state() != Controller::State::Stopping);
}

void MainWindow::editSettings()
{
    auto *dialog = new SettingsDialog(m_logger->settings(), this);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    connect(dialog, &QDialog::accepted, this,
            [this, dialog] { m_logger->setSettings(dialog->settings()); });
    dialog->open();
}

void MainWindow::enableActions()
{
    // After a failure, Connect tries again at once.
    const Steward::ServiceInfo reader = *m_logger->controller().serviceInfo("reader");
    const bool isDown =
        reader.state == ServiceState::Failed || reader.state == ServiceState::Backoff;
    m_connect->setEnabled(reader.canSwitch && (reader.switchedOff || isDown));
    m_disconnect->setEnabled(reader.canSwitch && !reader.switchedOff);
}

// Reusing the rows keeps the view's scroll position.
void MainWindow::showTotals(const QList<SensorTotal> &totals)
{
    while (m_totals->topLevelItemCount() > totals.size())
        delete m_totals->topLevelItem(0);
    for (int row = 0; row < totals.size(); ++row) {
        QTreeWidgetItem *item = m_totals->topLevelItem(row);
        if (!item)
            item = new QTreeWidgetItem(m_totals);
        item->setText(0, totals[row].sensor);
        item->setText(1, QString::number(totals[row].count));
        item->setText(2, totals[row].latest);
    }
}
