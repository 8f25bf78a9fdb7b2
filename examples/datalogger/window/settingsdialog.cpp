#include "settingsdialog.h"

#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QSpinBox>

SettingsDialog::SettingsDialog(const ServerSettings &settings, QWidget *parent)
    : QDialog(parent),
      m_host(new QLineEdit(settings.host)),
      m_port(new QSpinBox),
      m_password(new QLineEdit(settings.password))
{
    setWindowTitle("Settings");
    setMinimumWidth(320);
    m_port->setRange(1, 65535);
    m_port->setValue(settings.port);
    m_password->setEchoMode(QLineEdit::Password);

    auto *buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
    connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);

    auto *layout = new QFormLayout(this);
    layout->addRow("&Host:", m_host);
    layout->addRow("P&ort:", m_port);
    layout->addRow("&Password:", m_password);
    layout->addRow(buttons);
}

ServerSettings SettingsDialog::settings() const
{
    return {m_host->text().trimmed(), quint16(m_port->value()), m_password->text()};
}
