#pragma once

#include <Steward/Controller>
#include <Steward/HealthSummary>

#include <QLabel>

// Steward's one-line summary, in its colour.
class StatusLabel : public QLabel
{
    Q_OBJECT

public:
    static constexpr QColor Green{0x1b, 0x7a, 0x3a};
    static constexpr QColor Amber{0x98, 0x58, 0x00};
    static constexpr QColor Red{0xb3, 0x26, 0x1e};
    static constexpr QColor Grey{0x5f, 0x63, 0x68};

    explicit StatusLabel(Steward::Controller *controller);

private:
    void refresh();
    QColor color() const;

    Steward::HealthSummary m_summary;
};
