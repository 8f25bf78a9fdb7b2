#pragma once

#include <Steward/Controller>

#include <QDialog>

// Shows itself when the shutdown begins, whatever began it, and follows the reader's progress.
class SavingDialog : public QDialog
{
    Q_OBJECT

public:
    SavingDialog(const Steward::Controller *controller, QWidget *parent);

    void reject() override;

private:
    const Steward::Controller *m_controller;
};
