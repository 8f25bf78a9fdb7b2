#pragma once

#include <Steward/Controller>

#include <QLabel>

// Green only while every service runs and is healthy. Otherwise it names the root cause.
class StatusLabel : public QLabel
{
    Q_OBJECT

public:
    static constexpr QColor Green{0x1b, 0x7a, 0x3a};
    static constexpr QColor Red{0xb3, 0x26, 0x1e};
    static constexpr QColor Grey{0x5f, 0x63, 0x68};

    explicit StatusLabel(const Steward::Controller *controller);

private:
    void refresh();
    void display(const QColor &color, const QString &text);

    const Steward::Controller *m_controller;
};
