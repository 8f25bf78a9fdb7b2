#include "savingdialog.h"

#include <QLabel>
#include <QProgressBar>
#include <QVBoxLayout>

using Steward::Controller;

SavingDialog::SavingDialog(const Controller *controller, QWidget *parent)
    : QDialog(parent),
      m_controller(controller)
{
    setWindowTitle("Saving…");
    setModal(true);
    setMinimumWidth(320);
    auto *label = new QLabel;
    label->setTextFormat(Qt::PlainText);
    auto *bar = new QProgressBar;
    auto *layout = new QVBoxLayout(this);
    layout->addWidget(label);
    layout->addWidget(bar);

    const auto refresh = [this, label, bar] {
        const Steward::ServiceInfo reader = *m_controller->serviceInfo("reader");
        label->setText(reader.progressText.isEmpty() ? "Saving…" : reader.progressText);
        bar->setMaximum(reader.progress < 0 ? 0 : 100); // With no maximum, it only shows activity.
        bar->setValue(qRound(reader.progress * 100));
        setVisible(m_controller->state() == Controller::State::Stopping);
    };
    connect(controller, &Controller::serviceChanged, this, refresh);
    connect(controller, &Controller::stateChanged, this, refresh);
}

// A shutdown cannot be called off, so neither Escape nor the close button hides it.
void SavingDialog::reject()
{
    if (m_controller->state() != Controller::State::Stopping)
        QDialog::reject();
}
