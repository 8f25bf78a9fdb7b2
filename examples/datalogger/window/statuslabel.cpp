#include "statuslabel.h"

using Steward::Health;

StatusLabel::StatusLabel(Steward::Controller *controller)
{
    setTextFormat(Qt::PlainText); // An error may quote a host, a file or the server.
    setWordWrap(true);
    setMargin(6);
    setAutoFillBackground(true);
    m_summary.setSource(controller);
    connect(&m_summary, &Steward::HealthSummary::textChanged, this, &StatusLabel::refresh);
    refresh();
}

void StatusLabel::refresh()
{
    QPalette colors = palette();
    colors.setColor(QPalette::Window, color());
    colors.setColor(QPalette::WindowText, Qt::white);
    setPalette(colors);
    setText(m_summary.text());
}

QColor StatusLabel::color() const
{
    if (m_summary.isNeutral())
        return Grey;
    if (m_summary.health() == Health::Ok)
        return Green;
    return m_summary.health() == Health::Degraded ? Amber : Red;
}
