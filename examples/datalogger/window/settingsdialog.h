#pragma once

#include "services/redis.h"

#include <QDialog>

class QLineEdit;
class QSpinBox;

class SettingsDialog : public QDialog
{
    Q_OBJECT

public:
    SettingsDialog(const ServerSettings &settings, QWidget *parent);

    ServerSettings settings() const;

private:
    QLineEdit *m_host;
    QSpinBox *m_port;
    QLineEdit *m_password;
};
