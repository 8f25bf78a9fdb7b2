#pragma once

#include "logger.h"

#include <QMainWindow>

class QTreeWidget;

class MainWindow : public QMainWindow
{
    Q_OBJECT

public:
    explicit MainWindow(Logger *logger);

protected:
    void closeEvent(QCloseEvent *event) override;

private:
    void editSettings();
    void enableActions();
    void showTotals(const QList<SensorTotal> &totals);

    Logger *m_logger;
    QTreeWidget *m_totals;
    QAction *m_connect = nullptr;
    QAction *m_disconnect = nullptr;
};
